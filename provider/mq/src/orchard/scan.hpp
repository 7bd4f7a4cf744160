#pragma once

#include "orchard/session.hpp"

namespace orchard::mq {

/// Browses with MQGET, one message a call.
class Scan final : public api::Scan {
public:
    Scan(Session& session, const jms::Queue& queue, const std::string& selector)
        : session_{session}, attempt_{"cannot browse " + queue.toString()},
          call_{openCallFor(session.factory(), queue, wire::openOption::browse)},
          decoder_{session.factory(), queue, session.queueManagerName()} {
        call_.object.selector = selector;
        Lock lock = session_.lock();
        session_.conversation(lock).retrying(lock, [&] { openIfNeeded(lock); });
    }

    std::optional<jms::Message> next() override {
        namespace getOption = wire::getOption;
        wire::Descriptor descriptor{.version = 2};
        std::string data;
        const auto writeBody = [&](wire::Writer& writer) {
            const std::int32_t options = (begun_ ? getOption::browseNext : getOption::browseFirst) |
                                         getOption::propertiesAsRfh2 | (call_.options & getOption::failIfQuiescing);
            write(writer, wire::GetCall{descriptor, {.options = options, .matchOptions = 0}, longestMessage});
        };
        const auto readBody = [&](wire::Reader& reply) {
            const wire::GetCall got = wire::readGetCall(reply);
            descriptor = got.descriptor;
            data = got.data;
        };
        Lock lock = session_.lock();
        const Result result = session_.conversation(lock).retrying(lock, [&] {
            openIfNeeded(lock);
            return session_.conversation(lock).call(lock, wire::SegmentType::Get, handle_, writeBody, readBody);
        });
        lock.unlock();
        if (result.header.reason == Reason::NoMsgAvailable) {
            return std::nullopt;
        }
        result.require(attempt_);
        begun_ = true;
        return decoder_.decode(descriptor, data);
    }

    void close() override {
        Lock lock = session_.lock();
        if (std::exchange(epoch_, 0) == session_.conversation(lock).epoch()) {
            closeHandles(lock, session_.conversation(lock), {handle_});
        }
    }

private:
    void openIfNeeded(Lock& lock) {
        if (epoch_ == session_.conversation(lock).epoch()) {
            return;
        }
        if (begun_) {
            fail(Reason::CallInterrupted, attempt_ + " further: the place was lost with the connection; start again");
        }
        handle_ = openObject(lock, session_.conversation(lock), call_, attempt_).handle;
        epoch_ = session_.conversation(lock).epoch();
    }

    Session& session_;
    const std::string attempt_;
    wire::OpenCall call_;
    MessageDecoder decoder_;
    std::int32_t handle_ = 0;
    std::uint64_t epoch_ = 0;
    bool begun_ = false;
};

} // namespace orchard::mq
