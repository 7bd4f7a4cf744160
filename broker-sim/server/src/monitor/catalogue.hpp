#pragma once

#include "core/queue_manager.hpp"
#include "wire/pcf_ids.hpp"

#include <span>

/// The classes, types and elements of the monitor topics. The place of each in its list is its number in PCF.
namespace orchard::server::monitor {

/// What figures are read from.
struct Subject {
    core::QueueManager& manager;
    const std::string& dataFolder;
    /// Null unless the class is about queues.
    const core::Queue* queue = nullptr;
    const core::Counters& counters = manager.env().counters;
};

struct Figure {
    enum class Kind {
        Level, ///< published as it is
        Total, ///< published as its rise within the interval
        Ratio, ///< published as its rise over that of `per`
    };

    std::string_view description;
    wire::pcf::Unit unit;
    Kind kind;
    std::uint64_t value = 0;
    std::uint64_t per = 0;
};
using Figures = std::vector<Figure>;

struct Type {
    std::string_view name;
    std::string_view description;
    /// Always the same elements in the same order.
    Figures (*read)(const Subject&);
};

struct Class {
    std::string_view name;
    std::string_view description;
    std::span<const Type> types;
    /// Its topics have a queue's name in front of the type's.
    bool isOfQueues = false;
};

extern const Class processorClass, diskClass, callClass, queueClass;

inline Figure level(std::string_view description, std::uint64_t value, wire::pcf::Unit unit = wire::pcf::Unit::Plain) {
    return {description, unit, Figure::Kind::Level, value};
}
inline Figure total(std::string_view description, std::uint64_t value) {
    return {description, wire::pcf::Unit::Delta, Figure::Kind::Total, value};
}
inline Figure ratio(std::string_view description, std::uint64_t value, std::uint64_t per, wire::pcf::Unit unit) {
    return {description, unit, Figure::Kind::Ratio, value, per};
}

} // namespace orchard::server::monitor
