#include "handles/handles.hpp"
#include "handles/receive_call.hpp"

namespace orchard::jms {
namespace {

api::ConsumerCore& coreOf(const MessageConsumer& consumer) {
    return *api::HandleAccess::handle(consumer)->core;
}

} // namespace

std::optional<Message> MessageConsumer::receive() const {
    return receiveIf(nullptr, Timeout::longest);
}

std::optional<Message> MessageConsumer::receive(Timeout timeout) const {
    return receiveIf(nullptr, timeout);
}

std::optional<Message> MessageConsumer::receiveNoWait() const {
    return receiveIf(nullptr, std::chrono::seconds{0});
}

std::vector<Message> MessageConsumer::receiveBatch(std::size_t most, Timeout timeout) const {
    return api::ReceiveCall{coreOf(*this)}.receiveBatch(most, timeout.length());
}

bool MessageConsumer::handleNext(const std::function<void(Message&)>& handler, Timeout timeout) const {
    const MessageConsumer kept = *this; // The handler may destroy the caller's copy.
    return api::ReceiveCall{coreOf(kept)}.handleNext(handler, timeout.length());
}

int MessageConsumer::readyDescriptor() const {
    return coreOf(*this).readyDescriptor();
}

std::optional<Message> MessageConsumer::receiveIf(bool (*accepts)(const Message&), Timeout timeout) const {
    return api::ReceiveCall{coreOf(*this)}.receive(timeout.length(), accepts);
}

void MessageConsumer::setMessageListener(MessageListener listener) const& {
    coreOf(*this).setListener(std::move(listener));
}

MessageListener MessageConsumer::getMessageListener() const {
    const api::SessionLock lock = coreOf(*this).enter();
    return coreOf(*this).listener(lock);
}

std::optional<std::string> MessageConsumer::getMessageSelector() const {
    const api::SessionLock lock = coreOf(*this).enter();
    const std::string& selector = coreOf(*this).options().selector;
    return selector.empty() ? std::nullopt : std::optional{selector};
}

Destination MessageConsumer::getDestination() const {
    const api::SessionLock lock = coreOf(*this).enter();
    return coreOf(*this).source();
}

bool MessageConsumer::getNoLocal() const {
    const api::SessionLock lock = coreOf(*this).enter();
    return coreOf(*this).options().noLocal;
}

int MessageConsumer::requestPublications() const {
    return coreOf(*this).requestPublications();
}

void MessageConsumer::close() const {
    api::closeHandle(handle_);
}

bool MessageConsumer::isClosed() const noexcept {
    return api::isClosedHandle(handle_);
}

} // namespace orchard::jms
