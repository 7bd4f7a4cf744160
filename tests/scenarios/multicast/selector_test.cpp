#include "fixture.hpp"

using namespace orchard;
using namespace orchard::test;

class SelectorTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void aSelectorAnswersAsTheQueueManagersDoes() {
        const Market market;
        const Client client(market.connectionFactory());
        for (const char* topic : {"price/fruit", "price/fish"}) {
            for (const char* selector :
                 {"JMSCorrelationID = 'ID:4A4B'", "JMSCorrelationID IN ('x', 'ID:4a4b00')", "usr.n = 7",
                  "jms.Cid = 'JK'", "Root.MQMD.MsgType = 1", "JMS_IBM_MQMD_ReplyToQ = 'R'", "JMSReplyTo = 'queue:///R'",
                  "JMS_IBM_Format = 'MQSTR   '", "JMS_IBM_Character_Set = 'UTF-8' AND JMSExpiration = 0"}) {
                const jms::MessageConsumer consumer = client.subscribe(topic, {.selector = selector});
                const jms::MessageProducer producer = client.publisher(topic);
                jms::TextMessage wanted{selector};
                wanted.setJMSCorrelationID("JK");
                wanted.setJMSReplyTo(jms::Queue{"R"});
                wanted.setByteProperty("n", 7);
                jms::Message other;
                other.setIntProperty("JMS_IBM_Character_Set", 819);
                producer.send(other);
                producer.send(wanted);
                QCOMPARE(next(consumer), selector);
            }
        }
    }
};

QTEST_GUILESS_MAIN(SelectorTest)
#include "selector_test.moc"
