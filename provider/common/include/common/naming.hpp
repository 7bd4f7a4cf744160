#pragma once

#include <api/destination_data.hpp>

namespace orchard::common {

/// Bytes that nobody can guess.
std::string randomBytes(std::size_t count);

/// `TEMP/<TEMPTOPICPREFIX>/<unique>`.
std::string newTemporaryTopic(const api::Settings& factory);

/// The settings that give a property which both may have: the destination's own wins.
const api::Settings& settingsFor(api::Property property, const api::Settings& factory,
                                 const jms::Destination& destination);

/// The topic object whose string goes in front of a topic's; empty for none.
std::string anchorOf(const api::Settings& factory, const jms::Destination& topic);

} // namespace orchard::common
