#pragma once

#include "standard/session.hpp"

namespace orchard::mq::standard {

class Scan final : public api::Scan {
public:
    Scan(Session& session, const jms::Queue& queue, std::string selector)
        : session_{session}, decoder_{session.decoderFor(queue)},
          source_{"cannot browse " + queue.toString(),
                  wire::getOption::browseNext | wire::getOption::noSyncpoint | wire::getOption::propertiesAsRfh2 |
                      quiesceOption(session.factory(), queue),
                  takeIds(selector)},
          call_{destinationOpen(session.factory(), queue, wire::openOption::browse | wire::openOption::inquire,
                                selector)} {
        Lock lock = session_.lock();
        session_.retrying(lock, [&] { openIfNeeded(lock); });
        session_.inbox(lock).add(source_);
    }
    ~Scan() override { session_.inbox(session_.lock()).remove(source_); }

    std::optional<jms::Message> next() override {
        Lock lock = session_.lock();
        session_.retrying(lock, [&] {
            openIfNeeded(lock);
            session_.inbox(lock).poll(lock, source_);
        });
        if (source_.arrived.empty()) {
            source_.throwFault();
            return std::nullopt;
        }
        begun_ = true;
        const Arrival arrival = std::move(source_.arrived.front());
        source_.arrived.pop_front();
        lock.unlock();
        return decoder_.decode(arrival.descriptor, arrival.data);
    }

    void close() override {
        Lock lock = session_.lock();
        session_.closeHandle(lock, session_.conversation(lock).epoch(), source_.handle(), source_.deliveries());
        source_.attach(0);
    }

private:
    void openIfNeeded(Lock& lock) {
        if (source_.handle() != 0) {
            return;
        }
        if (begun_) {
            fail(Reason::CallInterrupted,
                 source_.attempt() + " further: the place was lost with the connection; start again");
        }
        source_.arrived.clear();
        source_.attach(session_.calls(lock).open(lock, call_, source_.attempt()).handle);
    }

    Session& session_;
    MessageDecoder decoder_;
    Source source_;
    const wire::OpenCall call_;
    bool begun_ = false;
};

} // namespace orchard::mq::standard
