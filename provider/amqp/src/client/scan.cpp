#include "client/scan.hpp"

#include "client/inlet.hpp"
#include "client/sources.hpp"
#include "mapping/decoder.hpp"

namespace orchard::amqp {
namespace {

/// A link that gets copies, a window at a time, until a drain brings none.
class Scan final : public api::Scan {
public:
    Scan(Channel& channel, const jms::Queue& queue, const std::string& selector)
        : channel_{channel}, decoder_{channel.transport().addresses(), queue} {
        Lock lock = channel_.transport().lock();
        auto inlet = std::make_unique<Inlet>(channel, browserTerms(channel.transport(), queue, selector));
        inlet->open(lock);
        inlet_ = std::move(inlet);
    }

    ~Scan() override {
        const Lock lock = channel_.transport().lock();
        inlet_.reset();
    }

    std::optional<jms::Message> next() override {
        Lock lock = channel_.transport().lock();
        channel_.retrying(lock, [&] { fetch(lock); });
        if (inlet_->arrived().empty()) {
            return std::nullopt;
        }
        begun_ = true;
        const Inlet::Arrival arrival = std::move(inlet_->arrived().front());
        inlet_->arrived().pop_front();
        settle(arrival.delivery, Outcome::Released);
        lock.unlock();
        return decoder_.decode(arrival.bytes);
    }

    void close() override {
        Lock lock = channel_.transport().lock();
        inlet_->close(lock);
    }

private:
    void fetch(Lock& lock) {
        if (begun_ && !inlet_->isAttached()) {
            fail(Reason::CallInterrupted, inlet_->terms().attempt + ": its link was lost; begin again");
        }
        inlet_->openNow(lock);
        inlet_->fetch(lock, true);
        if (const std::exception_ptr fault = inlet_->takeFault()) {
            std::rethrow_exception(fault);
        }
    }

    Channel& channel_;
    Decoder decoder_;
    std::unique_ptr<Inlet> inlet_;
    bool begun_ = false;
};

} // namespace

std::unique_ptr<api::Scan> openScan(Channel& channel, const jms::Queue& queue, const std::string& selector) {
    return std::make_unique<Scan>(channel, queue, selector);
}

} // namespace orchard::amqp
