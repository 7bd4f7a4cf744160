#include <orchard/qt/consumer.hpp>

#include <api/fork.hpp>
#include <api/guarded.hpp>

#include <QDeadlineTimer>
#include <QMetaMethod>
#include <QPointer>
#include <QSocketNotifier>
#include <QTimer>

namespace orchard::qt {
namespace {

using namespace std::chrono_literals;

/// Other events get their turn after this long.
constexpr auto longestTurn = 2ms;
constexpr auto pauseAfterError = 500ms;

/// Leaves a handler, so that its message comes again. The cause is absent after reject().
struct NotHandled {
    std::optional<QString> cause;
};

/// Runs `work` on the object's thread, unless the object is destroyed first.
template <class Work>
void post(QObject* object, Work work) {
    QMetaObject::invokeMethod(object, std::move(work), Qt::QueuedConnection);
}

} // namespace

struct Consumer::State : api::HomeProcess {
    explicit State(Consumer* consumer) : owner{consumer} {}
    State(const State&) = delete;
    ~State() {
        try {
            connection.close();
        } catch (const jms::JMSException&) { // It is closed all the same, and there is nobody left to tell.
        }
    }

    /// For the connection's threads.
    void postToOwner(const std::function<void(Consumer&)>& work) const {
        if (const auto held = owner.lock(); Consumer* consumer = *held) {
            post(consumer, [consumer, work] { work(*consumer); });
        }
    }

    /// Null once it is being destroyed.
    api::Guarded<Consumer*> owner;
    jms::Connection connection;
    jms::MessageConsumer consumer;
    int descriptor = -1;
    /// Made by the first event, since the constructor's thread may have no event loop.
    QSocketNotifier* notifier = nullptr;
    bool isDelivering = false;
    bool hasFailed = false;
    /// An error that persists is signalled once.
    std::optional<int> lastReason;
    /// A slot with Qt::BlockingQueuedConnection uses these two from its own thread.
    std::atomic<bool> isInSlot = false;
    std::atomic<bool> isRejected = false;
};

Consumer::Consumer(const jms::ConnectionFactory& factory, const jms::Destination& destination, QObject* parent)
    : Consumer{factory, [&](const jms::Session& session) { return session.createConsumer(destination); }, parent} {}

Consumer::Consumer(const jms::ConnectionFactory& factory, const Subscribe& subscribe, QObject* parent)
    : QObject{parent}, state_{std::make_shared<State>(this)} {
    State& state = *state_;
    state.connection = factory.createConnection();
    state.consumer = subscribe(state.connection.createSession());
    state.connection.setConnectionListener([&state](jms::ConnectionEvent event) {
        state.postToOwner([event](Consumer& self) {
            self.state_->hasFailed = event == jms::ConnectionEvent::Failed;
            Q_EMIT self.connectionChanged(event);
        });
    });
    state.connection.setExceptionListener([&state](const jms::JMSException& error) {
        state.postToOwner([text = QString::fromUtf8(error.what()), reason = error.reason()](Consumer& self) {
            if (std::exchange(self.state_->lastReason, reason) != reason || !self.state_->hasFailed) {
                Q_EMIT self.errorOccurred(text, reason);
            }
        });
    });
    state.descriptor = state.consumer.readyDescriptor();
    state.connection.start();
}

Consumer::~Consumer() {
    if (state_->isInherited()) { // After fork(), its lock may be held for ever.
        api::abandon(state_);
        return;
    }
    *state_->owner.lock() = nullptr;
    delete state_->notifier; // before its descriptor is closed
}

void Consumer::reject() {
    if (state_->isInherited() || !state_->isInSlot) {
        throw jms::IllegalStateException{"there is no message to reject: call reject() from a slot of messageReceived"};
    }
    state_->isRejected = true;
}

void Consumer::connectNotify(const QMetaMethod& signal) {
    if (signal == QMetaMethod::fromSignal(&Consumer::messageReceived)) {
        post(this, [this] { deliver(); });
    }
}

/// A slot may destroy this object, so only `state` is used after it.
void Consumer::emitMessage(State& state, const jms::Message& message) {
    std::optional<QString> failure;
    state.isRejected = false;
    state.isInSlot = true;
    try {
        Q_EMIT messageReceived(message);
    } catch (const std::exception& error) {
        failure = QString::fromUtf8(error.what());
    } catch (...) {
        failure = QStringLiteral("an unknown exception");
    }
    state.isInSlot = false;
    if (failure || state.isRejected) {
        throw NotHandled{failure};
    }
}

void Consumer::deliver() {
    // A slot may destroy this object. This copy keeps the connection open until its message is acknowledged.
    const std::shared_ptr<State> state = state_;
    if (state->notifier == nullptr && !state->isInherited()) {
        state->notifier = new QSocketNotifier{state->descriptor, QSocketNotifier::Read, this};
        connect(state->notifier, &QSocketNotifier::activated, this, &Consumer::deliver);
    }
    const QPointer<Consumer> self{this};
    const QMetaMethod signal = QMetaMethod::fromSignal(&Consumer::messageReceived);
    const auto isWanted = [&] {
        return self && !state->isInherited() && !state->hasFailed && isSignalConnected(signal);
    };
    // A slot that runs the event loop, as a dialog does, comes here again. The next message must wait.
    if (state->isDelivering || !isWanted()) {
        state->notifier != nullptr ? state->notifier->setEnabled(false) : void();
        return;
    }
    std::optional<std::pair<QString, int>> error;
    bool mustPause = false;
    state->isDelivering = true;
    try {
        const std::function<void(jms::Message&)> handler = [&](jms::Message& message) { emitMessage(*state, message); };
        const QThread* home = thread();
        const QDeadlineTimer turn{longestTurn, Qt::PreciseTimer};
        while (isWanted() && thread() == home && !turn.hasExpired() && state->consumer.handleNext(handler)) {
            state->lastReason.reset();
        }
    } catch (const NotHandled& outcome) {
        if (outcome.cause) {
            error.emplace(QStringLiteral("a slot of messageReceived threw: ") + *outcome.cause, 0);
        }
    } catch (const jms::JMSException& failure) {
        mustPause = true;
        if (std::exchange(state->lastReason, failure.reason()) != failure.reason()) {
            error.emplace(QString::fromUtf8(failure.what()), failure.reason());
        }
    }
    state->isDelivering = false;
    if (!self || state->isInherited()) {
        return;
    }
    state->notifier->setEnabled(!mustPause);
    if (mustPause) {
        QTimer::singleShot(pauseAfterError, this, &Consumer::deliver);
    }
    if (error) {
        Q_EMIT errorOccurred(error->first, error->second);
    }
}

} // namespace orchard::qt
