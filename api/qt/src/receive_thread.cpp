#include "receive_thread.hpp"

#include <api/signals_blocked.hpp>

namespace orchard::qt {
namespace {

/// How long destruction waits for a broker that does not answer the last acknowledgement.
constexpr std::chrono::seconds lastAcknowledgementTimeout{5};

} // namespace

ReceiveThread::ReceiveThread(const jms::ConnectionFactory& factory,
                             const std::function<jms::MessageConsumer(const jms::Session&)>& subscribe, Events events)
    : state_{State{std::move(events)}}, connection_{factory.createConnection()},
      session_{connection_.createSession(jms::SessionMode::ClientAcknowledge)}, consumer_{subscribe(session_)} {
    connection_.setConnectionListener(
        [this](jms::ConnectionEvent event) { state_.lock()->events.connectionChanged(event); });
    connection_.setExceptionListener([this](const jms::JMSException& error) { report(error); });
    connection_.start();
    const api::SignalsBlocked inherited;
    running_ = std::async(std::launch::async, [this] { run(); });
}

ReceiveThread::~ReceiveThread() {
    auto state = state_.lock();
    state->stopping = true;
    const bool isAcknowledging = state->stage == Stage::Settled;
    state.unlock();
    changed_.notify_all();
    if (isAcknowledging) {
        running_.wait_for(lastAcknowledgementTimeout);
    }
    try {
        connection_.close();
    } catch (const jms::JMSException&) { // It is closed all the same, and there is nobody left to tell.
    }
    running_.wait();
}

std::optional<jms::Message> ReceiveThread::take() {
    const auto state = state_.lock();
    if (state->stage != Stage::Offered) {
        return std::nullopt;
    }
    state->stage = Stage::Taken;
    state->rejected = false;
    return std::move(state->message);
}

bool ReceiveThread::reject() {
    const auto state = state_.lock();
    state->rejected = state->rejected || state->stage == Stage::Taken;
    return state->stage == Stage::Taken;
}

void ReceiveThread::settle() {
    const auto state = state_.lock();
    state->stage = Stage::Settled;
    changed_.notify_all();
}

void ReceiveThread::run() {
    const auto proceeds = [this] {
        const auto state = state_.lock();
        state->stage = Stage::Empty;
        return !state->stopping;
    };
    try {
        while (proceeds()) {
            std::optional<jms::Message> message = consumer_.receive();
            const std::optional<bool> accepted = message ? offer(std::move(*message)) : std::nullopt;
            if (!accepted) {
                return;
            }
            try {
                *accepted ? session_.acknowledge() : session_.recover();
            } catch (const jms::JMSException& error) {
                // The message comes again. If the connection is gone for good, the next receive ends the loop.
                report(error);
            }
        }
    } catch (const jms::JMSException& error) {
        report(error);
    }
}

std::optional<bool> ReceiveThread::offer(jms::Message message) {
    auto state = state_.lock();
    state->message = std::move(message);
    state->stage = Stage::Offered;
    state->events.offered();
    changed_.wait(state, [&] { return state->stage == Stage::Settled || state->stopping; });
    return state->stage == Stage::Settled ? std::optional{!state->rejected} : std::nullopt;
}

} // namespace orchard::qt
