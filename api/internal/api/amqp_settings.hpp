#pragma once

#include <api/settings.hpp>

#include <map>

/// What the properties mean under PROVIDER amqp. It stands here because `orchard directory check` needs it too.
namespace orchard::api {

/// Why the value that a property has cannot be mapped, as a sentence that names it; empty if it can.
std::string whyNotOnAmqp(Property property, const Settings& settings);

/// Reads ANCHORS: the topic string of each topic object. Throws IllegalArgumentException.
std::map<std::string, std::string> parseAnchors(std::string_view list);

} // namespace orchard::api
