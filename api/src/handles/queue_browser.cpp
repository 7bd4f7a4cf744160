#include "handles/handles.hpp"

namespace orchard::jms {

using api::checked;

bool MessageEnumeration::hasMoreElements() const {
    return checked(handle_)->parent->core->hasNext(handle_->pass);
}

Message MessageEnumeration::nextElement() const {
    return checked(handle_)->parent->core->next(handle_->pass);
}

MessageEnumeration QueueBrowser::getEnumeration() const {
    return api::HandleAccess::wrap<MessageEnumeration>(std::make_shared<api::ScanHandle>(checked(handle_)));
}

Queue QueueBrowser::getQueue() const {
    const api::SessionLock lock = checked(handle_)->core->enter();
    return handle_->core->queue();
}

std::optional<std::string> QueueBrowser::getMessageSelector() const {
    const api::SessionLock lock = checked(handle_)->core->enter();
    const std::string& selector = handle_->core->selector();
    return selector.empty() ? std::nullopt : std::optional{selector};
}

void QueueBrowser::close() const {
    api::closeHandle(handle_);
}

bool QueueBrowser::isClosed() const noexcept {
    return api::isClosedHandle(handle_);
}

} // namespace orchard::jms
