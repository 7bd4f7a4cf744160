#include "courier.hpp"

#include <api/signals_blocked.hpp>

namespace orchard::qt {
namespace {

/// How long destruction waits for a broker that does not answer the last acknowledgement.
constexpr std::chrono::seconds lastVerdictLimit{5};

template <class Handle>
void closeQuietly(const Handle& handle) noexcept {
    try {
        handle.close();
    } catch (const jms::JMSException&) { // It is closed all the same, and nobody is left to tell.
    }
}

} // namespace

Courier::Courier(const jms::ConnectionFactory& factory,
                 const std::function<jms::MessageConsumer(const jms::Session&)>& subscribe, Events events)
    : events_{std::move(events)}, connection_{factory.createConnection()},
      session_{connection_.createSession(jms::SessionMode::ClientAcknowledge)}, consumer_{subscribe(session_)} {
    connection_.setConnectionListener([this](jms::ConnectionEvent event) { tell(&Events::connectionChanged, event); });
    connection_.setExceptionListener([this](const jms::JMSException& error) { tell(&Events::failed, error); });
    connection_.start();
    const api::SignalsBlocked inherited;
    running_ = std::async(std::launch::async, [this] { run(); });
}

Courier::~Courier() {
    bool verdictPending = false;
    {
        const std::lock_guard lock{mutex_};
        stopping_ = true;
        verdictPending = stage_ == Stage::Settled;
    }
    changed_.notify_all();
    if (verdictPending) {
        running_.wait_for(lastVerdictLimit);
    }
    closeQuietly(connection_);
    running_.wait();
}

std::optional<jms::Message> Courier::take() {
    const std::lock_guard lock{mutex_};
    if (stage_ != Stage::Offered) {
        return std::nullopt;
    }
    stage_ = Stage::Taken;
    rejected_ = false;
    return std::move(message_);
}

bool Courier::reject() {
    const std::lock_guard lock{mutex_};
    rejected_ = rejected_ || stage_ == Stage::Taken;
    return stage_ == Stage::Taken;
}

void Courier::settle() {
    const std::lock_guard lock{mutex_};
    stage_ = Stage::Settled;
    changed_.notify_all();
}

void Courier::abandon() {
    const std::lock_guard lock{mutex_};
    events_ = {};
}

void Courier::run() {
    const auto proceeds = [this] {
        const std::lock_guard lock{mutex_};
        stage_ = Stage::Empty;
        return !stopping_;
    };
    try {
        while (proceeds()) {
            std::optional<jms::Message> message = consumer_.receive();
            if (!message || !offer(std::move(*message))) {
                return;
            }
            try {
                rejected_ ? session_.recover() : session_.acknowledge();
            } catch (const jms::JMSException& error) {
                // The message comes again. If the connection is gone for good, the next receive ends the loop.
                tell(&Events::failed, error);
            }
        }
    } catch (const jms::JMSException& error) {
        tell(&Events::failed, error);
    }
}

bool Courier::offer(jms::Message message) {
    std::unique_lock lock{mutex_};
    message_ = std::move(message);
    stage_ = Stage::Offered;
    if (events_.offered) {
        events_.offered();
    }
    changed_.wait(lock, [this] { return stage_ == Stage::Settled || stopping_; });
    return stage_ == Stage::Settled;
}

template <class Event, class... Arguments>
void Courier::tell(Event Events::* event, const Arguments&... arguments) {
    const std::lock_guard lock{mutex_};
    if (events_.*event) {
        (events_.*event)(arguments...);
    }
}

} // namespace orchard::qt
