#include "clients/body_loan.hpp"

#include "engine.hpp"

namespace orchard::server {

BodyLoan::BodyLoan(Engine& engine, const std::function<void()>& onChange)
    : engine_(engine), messages_(engine.manager().messages()), onChange_(onChange),
      turn_(engine.buffers(), BufferBudget::ToClients, onChange, [this] {
          end();
          onChange_();
      }) {}

bool BodyLoan::request(const core::MessageRef& message) {
    if (!turn_.request(message->size)) {
        return false;
    }
    message_ = message;
    awaitRead();
    return true;
}

void BodyLoan::awaitRead() {
    messages_.pageIns().request(message_->id, message_->size);
    engine_.afterRead([this, alive = std::weak_ptr(alive_)] {
        if (alive.expired()) {
            return;
        }
        const core::SharedBytes* read = messages_.pageIns().find(message_->id);
        if (read == nullptr) {
            return awaitRead();
        }
        body_ = *read;
        hasArrived_ = true;
        // Longer than the read took, so that slow clients cannot keep the disk busy.
        constexpr std::size_t bytesInAMillisecond = 256 << 10;
        turn_.keepFor(10 + static_cast<core::Millis>(message_->size / bytesInAMillisecond));
        onChange_();
    });
}

core::SharedBytes BodyLoan::get(const core::MessageRef& message) {
    if (isFor(*message) && hasArrived_) {
        return body_ ? body_ : messages_.content(*message).bytes(); // which gives the read's error
    }
    if (messages_.isInMemory(*message)) {
        return messages_.content(*message).bytes();
    }
    if (!isReading()) {
        end();
        request(message);
    }
    return nullptr;
}

void BodyLoan::end() {
    body_.reset();
    message_ = {};
    hasArrived_ = false;
    turn_.end();
}

} // namespace orchard::server
