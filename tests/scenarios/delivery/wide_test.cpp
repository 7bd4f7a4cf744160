// Publications for more subscribers than one turn of the queue manager serves.
#include "site.hpp"

using namespace kit;

class WideTest : public QObject {
    Q_OBJECT

private slots:
    void everyKindOfSendKeepsItsOrderAndOutcome() {
        constexpr int many = 8300;
        Site site;
        std::string script = "ALTER QMGR DEADQ('')\nDEFINE QLOCAL(REST) MAXDEPTH(999999)\nDEFINE QLOCAL(LAST)\n";
        for (int number = 0; number < many; ++number) {
            script += "DEFINE SUB(S" + std::to_string(number) + ") TOPICSTR('t') DEST(REST)\n";
        }
        site.broker.runMqsc(script + "DEFINE SUB(LAST) TOPICSTR('t') DEST(LAST)");
        const jms::Topic topic{"t"}, asynchronous{"topic://t?putAsyncAllowed=1"};
        const jms::JMSContext context = site.factory().createContext();
        jms::JMSProducer producer = context.createProducer();

        producer.send(topic, "a");
        QCOMPARE(site.browse("LAST"), "a");

        producer.send(asynchronous, "b").send(asynchronous, "c").send(jms::Queue{"LAST"}, "d");
        site.send(topic, "e f");
        site.broker.runMqsc("ALTER QLOCAL(LAST) PUT(DISABLED)");
        VERIFY_CONTAINS(attempt([&] { producer.send(topic, "refused"); }).toStdString(), "'LAST' cannot take");
        QCOMPARE(site.browse("LAST"), "a b c d e f");
        QCOMPARE(site.shown("DISPLAY QLOCAL(REST) CURDEPTH", "CURDEPTH"), QString::number(5 * many));
    }

    void aBurstForManySubscribersComesWhole() {
        constexpr int subscriptions = 200, sends = 200;
        Site site;
        std::string script = "DEFINE QLOCAL(ALL) MAXDEPTH(999999)\n";
        for (int number = 0; number < subscriptions; ++number) {
            script += "DEFINE SUB(S" + std::to_string(number) + ") TOPICSTR('t') DEST(ALL)\n";
        }
        site.broker.runMqsc(script);
        const jms::JMSContext context = site.factory().createContext(SessionMode::Transacted);
        for (int number = 0; number < sends; ++number) {
            context.createProducer().send(jms::Topic{"topic://t?putAsyncAllowed=1"}, "x");
        }
        context.commit();
        QCOMPARE(site.shown("DISPLAY QLOCAL(ALL) CURDEPTH", "CURDEPTH"), QString::number(subscriptions * sends));
    }

    void theDurableSubscriptionsOfAClosedSessionAreFreeAtOnce() {
        constexpr int many = 1500;
        Site site;
        const auto subscribe = [](const Client& client, int number) {
            return client.session.createDurableSubscriber(jms::Topic{"t"}, "S" + std::to_string(number));
        };
        const Properties named{{"CLIENTID", "many"}};
        const Client client{site.factory(named)};
        std::vector<jms::MessageConsumer> consumers;
        consumers.reserve(many);
        for (int number = 0; number < many; ++number) {
            consumers.push_back(subscribe(client, number));
        }
        site.send(jms::Topic{"t"}, "a");
        client.connection.close();
        QCOMPARE(next(subscribe(Client{site.factory(named)}, 0), 1), "a");
    }

    void theSubscribersOfAClosedSessionGo() {
        Site site;
        {
            const Client client{site.factory()};
            std::vector<jms::MessageConsumer> consumers;
            consumers.reserve(2000);
            while (consumers.size() < consumers.capacity()) {
                consumers.push_back(client.session.createConsumer(jms::Topic{"t"}));
            }
            client.connection.close();
        }
        site.send(jms::Topic{"t"}, "a");
        QVERIFY(orchard::test::waitUntil([&] { return site.shown("DISPLAY TPSTATUS('t')", "SUBCOUNT") == "0"; }));
    }
};

QTEST_GUILESS_MAIN(WideTest)
#include "wide_test.moc"
