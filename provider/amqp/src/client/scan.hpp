#pragma once

#include "client/receiver_link.hpp"
#include "client/sources.hpp"
#include "mapping/decoder.hpp"

namespace orchard::amqp {

/// A link that gets copies, a window at a time, until a drain brings none.
class Scan final : public api::Scan {
public:
    Scan(Channel& channel, const jms::Queue& queue, const std::string& selector)
        : channel_{channel}, decoder_{channel.transport().addresses(), queue} {
        Lock lock = channel_.transport().lock();
        link_.set(lock, std::make_unique<ReceiverLink>(channel, browserTerms(channel.transport(), queue, selector)))
            .open(lock);
    }

    std::optional<jms::Message> next() override {
        Lock lock = channel_.transport().lock();
        channel_.retrying(lock, [&] { fetch(lock); });
        if (link_(lock).arrived().empty()) {
            return std::nullopt;
        }
        begun_ = true;
        const std::string bytes = link_(lock).takeOldest(Outcome::Released);
        lock.unlock();
        return decoder_.decode(bytes);
    }

    void close() override {
        Lock lock = channel_.transport().lock();
        link_(lock).close(lock);
    }

private:
    void fetch(Lock& lock) {
        if (begun_ && !link_(lock).isAttached()) {
            fail(Reason::CallInterrupted, link_(lock).terms().attempt + ": its link was lost; begin again");
        }
        link_(lock).openNow(lock);
        link_(lock).fetch(lock, true);
        link_(lock).throwFault();
    }

    Channel& channel_;
    Decoder decoder_;
    LockedLink<ReceiverLink> link_{channel_.transport()};
    bool begun_ = false;
};

} // namespace orchard::amqp
