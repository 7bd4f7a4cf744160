#pragma once

#include "sockets/buffer_budget.hpp"

namespace orchard::server {

class Engine;

/// The one large body that a socket may have read from the store. It takes a turn, and lets go of the body when that is
/// recalled, so a client that reads slowly only has it read more than once.
class BodyLoan {
public:
    /// `onChange` is called when get() or request() is worth repeating.
    BodyLoan(Engine& engine, const std::function<void()>& onChange);

    bool isOut() const { return turn_.isHeld(); }
    bool isReading() const { return isOut() && !hasArrived_; }
    bool isFor(const core::Message& message) const { return isOut() && message_->id == message.id; }
    /// Starts to read the body, if it can have a turn. Only while the loan is not out.
    bool request(const core::MessageRef& message);
    /// The body, from the cache or on loan. Null while it must be waited for. Throws core::DamagedBody.
    core::SharedBytes get(const core::MessageRef& message);
    /// Not while it is reading.
    void end();

private:
    void awaitRead();

    Engine& engine_;
    core::MessagePool& messages_;
    std::function<void()> onChange_;
    BufferBudget::Turn turn_;
    core::MessageRef message_;
    bool hasArrived_ = false;
    /// Stays null if the read fails.
    core::SharedBytes body_;
    std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

} // namespace orchard::server
