#pragma once

#include "core/routing/direct_puts.hpp"

namespace orchard::core {

/// Reports of arrival, delivery, expiry and exception. Each is staged in the unit of work of its cause, and is put with
/// the authority of whoever put the message. One that its reply queue cannot take goes to the dead-letter queue.
class Reports final : public Reporter {
public:
    Reports(QueueServices& services, Router& router, DirectPuts& directPuts, DeadLetters& deadLetters);

    void stage(UnitOfWork& work, std::int32_t kind, const Entry& about) override;
    /// For a message that a channel cannot deliver. It does nothing unless the message asks for such a report.
    void stageException(UnitOfWork& work, const Principal& channelUser, const wire::Descriptor& about,
                        std::string_view data, Reason reason);

private:
    struct Subject {
        const wire::Descriptor& descriptor;
        std::string_view data;
        const Principal& sender;
    };

    void noteArrival(UnitOfWork& work, const Queue& queue, Entry& entry, const Put& put);
    void stage(UnitOfWork& work, std::int32_t kind, std::int32_t feedback, const Subject& about);
    void lose(std::string_view why);

    Environment& env_;
    MessagePool& messages_;
    DirectPuts& directPuts_;
    DeadLetters& deadLetters_;
    std::uint64_t setAside_ = 0;
    std::uint64_t lost_ = 0;
    Connection following_;
};

} // namespace orchard::core
