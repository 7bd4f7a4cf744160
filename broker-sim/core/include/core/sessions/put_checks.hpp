#pragma once

#include "core/objects/objects.hpp"
#include "core/security/authorizer.hpp"
#include "core/sessions/handle.hpp"
#include "wire/frame.hpp"

namespace orchard::core {

/// Completes and checks the messages that one session puts. Methods throw Refusal.
class PutChecks {
public:
    PutChecks(Environment& env, const MessagePool& messages, const Objects& objects, const Authorizer& authorizer,
              const Peer& peer);

    /// Fills in the defaults, the ids and the context fields. Takes wire::putOption bits.
    void complete(wire::Descriptor& descriptor, const Handle& handle, std::int32_t options);
    void requireAcceptable(const Handle& handle, const wire::Descriptor& descriptor, std::string_view data) const;
    /// Does both for a frame, but throws nothing. False unless all its messages are acceptable, and suit a SharedFrame.
    bool completeIfPlain(wire::Frame& frame, const wire::FrameSummary& summary, const Handle& handle,
                         std::int32_t options);

private:
    void completeGroupFields(wire::Descriptor& descriptor);

    Environment& env_;
    const MessagePool& messages_;
    const Objects& objects_;
    const Authorizer& authorizer_;
    const Peer& peer_;
    /// The context fields of this session's puts, with the time as of `contextTime_`.
    wire::Descriptor context_;
    Millis contextTime_ = 0;
};

bool isCommandQueue(const Handle& handle);
/// Whether the handle is of an alias or remote queue whose PUT or GET is disabled.
bool aliasForbids(const Objects& objects, const Handle& handle, Attr attribute);
/// The CAPEXPRY of such an object, or 0.
Millis longestLifeOf(const Objects& objects, const Handle& handle);
/// Less than `length` if the message is to be cut into segments.
std::size_t segmentLengthFor(const Objects& objects, const Handle& handle, const wire::Descriptor& descriptor,
                             std::size_t length);

} // namespace orchard::core
