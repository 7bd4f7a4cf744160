#pragma once

#include "transport/link.hpp"

namespace orchard::amqp {

/// A session's link to the broker's transaction coordinator. Under the transport's lock.
class Transaction final : Link {
public:
    /// `onLoss` is called when the broker has rolled back some work unasked.
    Transaction(Channel& channel, std::function<void()> onLoss);

    /// Makes sure that one is open, on a transport that is up. Throws JMSException or Interrupted.
    void begin(Lock& lock);
    bool isOpen() const { return !id_.empty(); }

    // These two need an open transaction.

    void addSend(pn_delivery_t* delivery);
    /// Also settles it.
    void addReceipt(pn_delivery_t* delivery);

    /// Commits or rolls back, if there is work. Throws TransactionRolledBackException, or Interrupted if the outcome
    /// is unknown.
    void discharge(Lock& lock, bool commit);

private:
    void updated(pn_delivery_t* delivery) override;
    void ended() override;
    void declare();

    std::function<void()> onLoss_;
    std::string id_;
    bool hasWork_ = false;
    pn_delivery_t* declaring_ = nullptr;
    pn_delivery_t* discharging_ = nullptr;
    std::optional<Condition> declareRefusal_;
    std::optional<Condition> dischargeRefusal_;
    bool discharged_ = false;
};

} // namespace orchard::amqp
