#pragma once

#include <orchard/jms.hpp>

#include <QObject>

#include <functional>
#include <memory>

namespace orchard::qt {

/// Turns a consumer's messages into signals, emitted by the event loop of this object's thread. Make the receiver
/// its parent, so that they always share a thread. It has a connection of its own.
///
/// Messages come one at a time, and each is acknowledged once the slots have returned. While no slot is connected,
/// they wait. A slot on another thread needs Qt::BlockingQueuedConnection to keep that promise.
class ORCHARD_API Consumer : public QObject {
    Q_OBJECT

public:
    /// Makes the consumer, on a session in AutoAcknowledge mode.
    using Subscribe = std::function<jms::MessageConsumer(const jms::Session&)>;

    /// These return once the consumer is attached. They throw jms::JMSException.
    Consumer(const jms::ConnectionFactory& factory, const jms::Destination& destination, QObject* parent = nullptr);
    Consumer(const jms::ConnectionFactory& factory, const Subscribe& subscribe, QObject* parent = nullptr);
    /// Never waits for a slot, and may be called by one. A message that no slot has had goes back to the broker.
    ~Consumer() override;

    /// For a slot that cannot handle its message: it will be delivered again. A slot that throws has the same effect.
    /// Throws jms::IllegalStateException outside a slot of messageReceived.
    void reject();

Q_SIGNALS:
    void messageReceived(const orchard::jms::Message& message);
    void connectionChanged(orchard::jms::ConnectionEvent event);
    /// `reason` is the MQ reason code, or 0.
    void errorOccurred(const QString& description, int reason);

protected:
    void connectNotify(const QMetaMethod& signal) override;

private:
    struct ORCHARD_HIDDEN State;

    ORCHARD_HIDDEN void deliver();
    ORCHARD_HIDDEN void emitMessage(State& state, const jms::Message& message);

    std::shared_ptr<State> state_;
};

} // namespace orchard::qt
