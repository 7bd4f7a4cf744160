#include <orchard/qt/consumer.hpp>

#include "courier.hpp"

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
    Courier::Events events;
    events.offered = [this] { post(this, [this] { deliver(); }); };
    events.connectionChanged = [this](jms::ConnectionEvent event) {
        post(this, [this, event] { Q_EMIT connectionChanged(event); });
    };
    events.failed = [this](const jms::JMSException& error) {
        post(this, [this, text = QString::fromUtf8(error.what()), reason = error.reason()] {
            Q_EMIT errorOccurred(text, reason);
        });
    };
    courier_ = std::make_shared<Courier>(factory, subscribe, std::move(events));
}

Consumer::~Consumer() {
    if (courier_->isInherited()) { // Its thread is not in this process, and would be waited for in vain.
        api::abandon(courier_);
    } else {
        courier_->abandon();
    }
}

void Consumer::reject() {
    if (courier_->isInherited() || !courier_->reject()) {
        throw jms::IllegalStateException{"there is no message to reject: call reject() from a slot of messageReceived"};
    }
}

void Consumer::connectNotify(const QMetaMethod& signal) {
    if (signal == QMetaMethod::fromSignal(&Consumer::messageReceived)) {
        post(this, [this] { deliver(); });
    }
}

void Consumer::deliver() {
    if (courier_->isInherited() || !isSignalConnected(QMetaMethod::fromSignal(&Consumer::messageReceived))) {
        return;
    }
    // A slot may destroy this object. The courier then lives on until the slot has returned.
    const std::shared_ptr<Courier> courier = courier_;
    const QPointer<Consumer> self{this};
    const std::optional<jms::Message> message = courier->take();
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
    if (courier->isInherited()) {
        return;
    }
    if (failure) {
        courier->reject();
    }
    courier->settle();
    if (failure && self) {
        Q_EMIT errorOccurred(QStringLiteral("a slot of messageReceived threw: ") + *failure, 0);
    }
}

} // namespace orchard::qt
