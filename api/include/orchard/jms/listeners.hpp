#pragma once

#include <orchard/jms/message.hpp>

#include <functional>
#include <memory>

namespace orchard::jms {

/// Holds any callable, one that can only be moved too. Copies share it. `nullptr` stands for none.
template <class... Arguments>
class Callback {
public:
    Callback() = default;
    Callback(std::nullptr_t) noexcept {}
    template <std::invocable<Arguments...> Callable>
        requires(!std::same_as<Callable, Callback>)
    Callback(Callable callable) {
        // An empty std::function and a null pointer are none as well.
        if constexpr (std::is_pointer_v<Callable> || requires { callable.operator bool(); }) {
            if (!callable) {
                return;
            }
        }
        callable_ = std::make_shared<Callable>(std::move(callable));
        call_ = [](void* held, Arguments... arguments) { std::invoke(*static_cast<Callable*>(held), arguments...); };
    }

    explicit operator bool() const noexcept { return callable_ != nullptr; }
    /// Does nothing if there is none.
    void operator()(Arguments... arguments) const {
        if (callable_) {
            call_(callable_.get(), arguments...);
        }
    }

private:
    std::shared_ptr<void> callable_;
    void (*call_)(void*, Arguments...) = nullptr;
};

/// An exception that leaves it rolls back or recovers the session, and goes to the exception listener.
using MessageListener = Callback<Message&>;

/// Is told of failures that no call reports.
using ExceptionListener = Callback<const JMSException&>;

enum class ConnectionEvent {
    Lost,     ///< the link to the broker broke
    Restored, ///< it is back, with every session and consumer
    Failed,   ///< it will not come back: close the connection
};
/// Is told when the link changes. The exception listener is told why a connection failed.
using ConnectionListener = Callback<ConnectionEvent>;

/// Is told the outcome of an asynchronous send, on the session's thread and in the order of sending.
/// Without `onException`, a failure goes to the exception listener, or else to a later send or close.
struct CompletionListener {
    Callback<Message&> onCompletion{};
    Callback<Message&, const JMSException&> onException{};

    explicit operator bool() const noexcept { return onCompletion || onException; }
};

} // namespace orchard::jms
