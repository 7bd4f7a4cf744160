#include <orchard/qt/consumer.hpp>

#include "receive_thread.hpp"

#include <QMetaMethod>
#include <QPointer>

namespace orchard::qt {
namespace {

/// Runs `work` on the object's thread, unless the object is destroyed first.
template <class Work>
void post(QObject* object, Work work) {
    QMetaObject::invokeMethod(object, std::move(work), Qt::QueuedConnection);
}

} // namespace

Consumer::Consumer(const jms::ConnectionFactory& factory, const jms::Destination& destination, QObject* parent)
    : Consumer{factory, [&](const jms::Session& session) { return session.createConsumer(destination); }, parent} {}

Consumer::Consumer(const jms::ConnectionFactory& factory, const Subscribe& subscribe, QObject* parent)
    : QObject{parent} {
    ReceiveThread::Events events;
    events.offered = [this] { post(this, [this] { deliver(); }); };
    events.connectionChanged = [this](jms::ConnectionEvent event) {
        post(this, [this, event] { Q_EMIT connectionChanged(event); });
    };
    events.failed = [this](const jms::JMSException& error) {
        post(this, [this, text = QString::fromUtf8(error.what()), reason = error.reason()] {
            Q_EMIT errorOccurred(text, reason);
        });
    };
    receiver_ = std::make_shared<ReceiveThread>(factory, subscribe, std::move(events));
}

Consumer::~Consumer() {
    if (receiver_->isInherited()) { // After fork() the thread does not exist, so it cannot be joined.
        api::abandon(receiver_);
    } else {
        receiver_->disconnectEvents();
    }
}

void Consumer::reject() {
    if (receiver_->isInherited() || !receiver_->reject()) {
        throw jms::IllegalStateException{"there is no message to reject: call reject() from a slot of messageReceived"};
    }
}

void Consumer::connectNotify(const QMetaMethod& signal) {
    if (signal == QMetaMethod::fromSignal(&Consumer::messageReceived)) {
        post(this, [this] { deliver(); });
    }
}

void Consumer::deliver() {
    if (receiver_->isInherited() || !isSignalConnected(QMetaMethod::fromSignal(&Consumer::messageReceived))) {
        return;
    }
    // A slot may destroy this object. This copy keeps the thread alive until the slot has returned.
    const std::shared_ptr<ReceiveThread> receiver = receiver_;
    const QPointer<Consumer> self{this};
    const std::optional<jms::Message> message = receiver->take();
    if (!message) {
        return;
    }
    std::optional<QString> failure;
    try {
        Q_EMIT messageReceived(*message);
    } catch (const std::exception& error) {
        failure = QString::fromUtf8(error.what());
    } catch (...) {
        failure = QStringLiteral("an unknown exception");
    }
    if (receiver->isInherited()) {
        return;
    }
    if (failure) {
        receiver->reject();
    }
    receiver->settle();
    if (failure && self) {
        Q_EMIT errorOccurred(QStringLiteral("a slot of messageReceived threw: ") + *failure, 0);
    }
}

} // namespace orchard::qt
