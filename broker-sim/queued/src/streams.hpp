#pragma once

#include "command.hpp"

namespace orchard::queued {

constexpr std::string_view controlQueue = "SYSTEM.BROKER.CONTROL.QUEUE";
constexpr std::string_view defaultStream = "SYSTEM.BROKER.DEFAULT.STREAM";
constexpr std::string_view streamList = "SYSTEM.QPUBSUB.QUEUE.NAMELIST";
constexpr std::string_view pointList = "SYSTEM.QPUBSUB.SUBPOINT.NAMELIST";

/// None if the namelist has been deleted.
std::vector<std::string> namesIn(const Objects& objects, std::string_view namelist);

/// Where a command's topics lie in the tree: below its stream's topic object, and there below its subscription point.
struct Anchor {
    /// Empty for the default stream.
    std::string object;
    /// Each is empty, or ends in a slash.
    std::string stream;
    std::string point;

    /// Throws Refusal.
    static Anchor of(QueueManager& manager, const Order& order);
    std::string whole(const std::string& topic) const { return stream + point + topic; }
};

} // namespace orchard::queued
