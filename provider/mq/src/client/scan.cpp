#include "client/scan.hpp"

#include "client/objects.hpp"
#include "mapping/decoder.hpp"

namespace orchard::mq {
namespace {

namespace getOption = wire::getOption;

class Scan final : public api::Scan {
public:
    Scan(Lock& lock, Conversation& conversation, const jms::Queue& queue, const std::string& selector)
        : conversation_{conversation}, attempt_{"cannot browse " + queue.toString()},
          call_{openCallFor(conversation.transport().factory(), queue, wire::openOption::browse)},
          decoder_{conversation.transport().factory(), queue, conversation.transport().peer().queueManager.view()} {
        call_.object.selector = selector;
        conversation_.retrying(lock, [&] { openIfNeeded(lock); });
    }

    std::optional<jms::Message> next() override {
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
        Lock lock = conversation_.transport().lock();
        const Result result = conversation_.retrying(lock, [&] {
            openIfNeeded(lock);
            return conversation_.call(lock, wire::SegmentType::Get, handle_, writeBody, readBody);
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
        Lock lock = conversation_.transport().lock();
        if (std::exchange(epoch_, 0) == conversation_.epoch()) {
            closeHandles(lock, conversation_, {handle_});
        }
    }

private:
    void openIfNeeded(Lock& lock) {
        if (epoch_ == conversation_.epoch()) {
            return;
        }
        if (begun_) {
            fail(Reason::CallInterrupted, attempt_ + " further: the place was lost with the connection; start again");
        }
        handle_ = openObject(lock, conversation_, call_, attempt_).handle;
        epoch_ = conversation_.epoch();
    }

    Conversation& conversation_;
    const std::string attempt_;
    wire::OpenCall call_;
    MessageDecoder decoder_;
    std::int32_t handle_ = 0;
    std::uint64_t epoch_ = 0;
    bool begun_ = false;
};

} // namespace

std::unique_ptr<api::Scan> openScan(Conversation& conversation, const jms::Queue& queue, const std::string& selector) {
    Lock lock = conversation.transport().lock();
    return std::make_unique<Scan>(lock, conversation, queue, selector);
}

} // namespace orchard::mq
