#include "handles/observation.hpp"

#include <api/message_data.hpp>

#include <fmt/core.h>

namespace orchard::api {
namespace {

/// A hook that skipped the work, or swallowed its failure, would lose a message unnoticed.
void runInHook(const char* name, const jms::Proceed& work, const auto& callHook) {
    bool hasRun = false;
    std::exception_ptr failure;
    callHook([&] {
        if (std::exchange(hasRun, true)) {
            throw jms::IllegalStateException(fmt::format("the hook {} has called proceed twice", name));
        }
        try {
            work();
        } catch (...) {
            failure = std::current_exception();
            throw;
        }
    });
    if (failure) {
        std::rethrow_exception(failure);
    }
    if (!hasRun) {
        throw jms::IllegalStateException(fmt::format("the hook {} has returned without calling proceed", name));
    }
}

} // namespace

jms::ConnectionCounters Observation::counters() const {
    return {sent, sendFailures, received, redelivered, handlerFailures, losses, reconnections};
}

void Observation::setHooks(jms::Hooks hooks) {
    const auto held = hooks_.lock();
    hasSendHook_ = static_cast<bool>(hooks.aroundSend);
    hasHandlingHook_ = static_cast<bool>(hooks.aroundHandling);
    std::swap(*held, hooks);
}

void Observation::send(jms::Message& message, const jms::Destination& destination, const jms::Proceed& work) const {
    const auto hook = hooks_.lock()->aroundSend;
    const bool wasReadOnly = MessageAccess::setPropertiesReadOnly(message, false);
    const std::shared_ptr<void> restore{nullptr,
                                        [&](void*) { MessageAccess::setPropertiesReadOnly(message, wasReadOnly); }};
    runInHook("aroundSend", work,
              [&](const jms::Proceed& proceed) { hook ? hook(message, destination, proceed) : proceed(); });
}

void Observation::handleInHook(jms::Message& message, const jms::Proceed& work) const {
    const auto hook = hooks_.lock()->aroundHandling;
    runInHook("aroundHandling", work, [&](const jms::Proceed& proceed) { hook ? hook(message, proceed) : proceed(); });
}

} // namespace orchard::api
