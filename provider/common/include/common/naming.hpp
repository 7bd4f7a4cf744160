#pragma once

#include <api/destination_data.hpp>
#include <api/message_data.hpp>

namespace orchard::common {

/// From the system's secure random generator.
std::string randomBytes(std::size_t count);

/// One session's message ids: "ORCH", random bytes of the session, and a count.
class MessageIds {
public:
    MessageIds();

    api::RawId next() {
        for (auto digit = last_.rbegin(); ++*digit == 0;) {
            ++digit;
        }
        return last_;
    }

private:
    api::RawId last_{};
};

/// `TEMP/<TEMPTOPICPREFIX>/<unique>`.
std::string newTemporaryTopic(const api::Settings& factory);

/// The destination's settings if they set the property, and otherwise the factory's.
const api::Settings& settingsFor(api::Property property, const api::Settings& factory,
                                 const jms::Destination& destination);

/// The topic object whose string goes in front of a topic's; empty for none.
std::string anchorOf(const api::Settings& factory, const jms::Destination& topic);

} // namespace orchard::common
