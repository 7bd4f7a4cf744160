#pragma once

#include <api/settings.hpp>

#include <map>

/// What the properties mean under PROVIDER amqp. It is here, not in the provider, because `orchard directory check`
/// needs it too.
namespace orchard::api {

/// A sentence that says why the property's value cannot be used with AMQP. Empty if it can.
std::string whyNotOnAmqp(Property property, const Settings& settings);

/// Reads ANCHORS: the topic string of each topic object. Throws IllegalArgumentException.
std::map<std::string, std::string> parseAnchors(std::string_view list);

} // namespace orchard::api
