// The header with Boost's Asio, which may be too old for cancellation slots.
#include <utility> // Boost 1.74 forgets it.

#include <boost/asio.hpp>

#include <orchard/asio.hpp>
#include <orchard/broker.hpp>

#include <QTest>

namespace jms = orchard::jms;

class BoostTest : public QObject {
    Q_OBJECT

private slots:
    void callbacksGetWhatWasSent() {
        const orchard::EmbeddedBroker broker;
        const jms::Connection connection = broker.connectionFactory().createConnection();
        const jms::Topic topic{"prices"};
        boost::asio::io_context loop;
        jms::AsyncConsumer consumer{loop.get_executor(), connection.createSession().createConsumer(topic)};
        jms::AsyncProducer producer{loop.get_executor(), connection.createSession().createProducer(topic)};
        connection.start();
        std::string sentId, receivedId;
        consumer.asyncReceive(
            [&](const std::exception_ptr&, const jms::Message& one) { receivedId = one.getJMSMessageID(); });
        producer.asyncSend(jms::TextMessage{"a"},
                           [&](const std::exception_ptr&, const jms::Message& one) { sentId = one.getJMSMessageID(); });
        loop.run_for(std::chrono::minutes{1});
        QVERIFY(sentId.starts_with("ID:"));
        QCOMPARE(receivedId, sentId);
    }
};

QTEST_GUILESS_MAIN(BoostTest)
#include "boost_test.moc"
