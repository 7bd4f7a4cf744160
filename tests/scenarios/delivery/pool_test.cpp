// Batches, descriptors and individual acknowledgement, together with the queue manager's own features.
#include "site.hpp"

#include <support/proxy.hpp>

#include <poll.h>

using namespace kit;
using orchard::test::Proxy;
using orchard::test::waitUntil;

namespace {

bool isReadable(const jms::MessageConsumer& consumer) {
    pollfd wanted{consumer.readyDescriptor(), POLLIN, 0};
    return poll(&wanted, 1, static_cast<int>(std::chrono::milliseconds{patience}.count())) == 1;
}

} // namespace

class PoolTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Topic topic_{"prices"};
    const jms::Queue queue_{"Q"};

    jms::MessageConsumer join(const Client& client) const {
        return client.session.createDurableSubscriber(topic_, "audit");
    }

private slots:
    void init() { site_.emplace().broker.runMqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(BAD)"); }

    void aBatchIsOneRoundTrip_data() {
        QTest::addColumn<int>("waiting");
        QTest::newRow("full") << 100;
        QTest::newRow("short") << 7;
    }
    void aBatchIsOneRoundTrip() {
        QFETCH(int, waiting);
        site_->send(queue_, numbers(waiting));
        Proxy proxy{site_->broker.port()};
        const Client client{proxy.through(site_->factory()), SessionMode::ClientAcknowledge};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        proxy.startRecording();
        QCOMPARE(std::ssize(consumer.receiveBatch(50, patience)), std::min(waiting, 50));
        QCOMPARE(std::ranges::count(proxy.recording(), true, &Proxy::Packet::fromClient), 1);
    }

    void aBatchEndsAtALimitAndTheErrorFollows() {
        site_->send(queue_, numbers(20));
        site_->broker.runMqsc("ALTER QMGR MAXUMSGS(10)");
        const Client client{site_->factory(), SessionMode::IndividualAcknowledge};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        const std::vector<jms::Message> batch = consumer.receiveBatch(10, patience);
        VERIFY_THROWS(JMSException, consumer.receiveBatch(10, patience));
        batch.at(4).acknowledge();
        QCOMPARE(next(consumer), "10");
    }

    void aGroupStaysWithItsCloneUntilAllOfItIsAcknowledged() {
        const Client first = site_->clone({}, SessionMode::IndividualAcknowledge);
        const jms::MessageConsumer pool = join(first);
        site_->send(topic_, "g:1 g:2");
        const std::vector<jms::Message> batch = pool.receiveBatch(2, patience);
        const jms::MessageConsumer other = join(site_->clone());
        site_->send(topic_, "g:3 h:1");
        batch.at(1).acknowledge();
        QCOMPARE(drain(other), "h:1");
        batch.at(0).acknowledge();
        QCOMPARE(next(other), "g:3");
    }

    void rejectionsCountTowardsTheBackoutThreshold() {
        site_->broker.runMqsc("ALTER QLOCAL(Q) BOTHRESH(2) BOQNAME(BAD)");
        site_->send(queue_, "good bad");
        const Client client{site_->factory(), SessionMode::IndividualAcknowledge};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        const jms::Message good = take(consumer);
        take(consumer).reject();
        take(consumer).reject();
        QCOMPARE(site_->browse("BAD").remove('*'), "bad");
        QCOMPARE(site_->shown("DISPLAY QSTATUS(Q) TYPE(HANDLE)", "FAILED"), "2");
        good.acknowledge();
        QCOMPARE(site_->shown("DISPLAY QSTATUS(Q)", "CURDEPTH"), "0");
    }

    void aRejectedMessageIsNotOvertakenByWhatWasOnlyReadAhead() {
        site_->send(queue_, "g:1 g:2 g:3");
        const Client client{site_->factory(), SessionMode::IndividualAcknowledge};
        const jms::MessageConsumer consumer =
            client.session.createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        const jms::Message first = take(consumer);
        QVERIFY(isReadable(consumer));
        first.reject();
        QCOMPARE(next(consumer, 3), "g:1* g:2 g:3");
    }

    void crashesOfALoopCountAgainstTheMessageInHand_data() {
        QTest::addColumn<SessionMode>("mode");
        QTest::addColumn<QString>("uri");
        for (const SessionMode mode : {SessionMode::IndividualAcknowledge, SessionMode::ClientAcknowledge}) {
            QTest::addRow("%d", static_cast<int>(mode)) << mode << "queue:///Q";
            QTest::addRow("%d, read ahead", static_cast<int>(mode)) << mode << "queue:///Q?readAheadAllowed=1";
        }
    }
    void crashesOfALoopCountAgainstTheMessageInHand() {
        QFETCH(SessionMode, mode);
        QFETCH(QString, uri);
        site_->broker.runMqsc("ALTER QLOCAL(Q) BOTHRESH(2) BOQNAME(BAD)");
        site_->send(queue_, "a poison b c");
        QStringList handled;
        for (int run = 0; run < 6 && handled.size() < 3; ++run) {
            Proxy proxy{site_->broker.port()};
            const Client client{proxy.through(site_->factory()), mode};
            const jms::MessageConsumer consumer = client.session.createConsumer(jms::Queue{uri.toStdString()});
            while (handled.size() < 3 && isReadable(consumer)) {
                const jms::Message message = consumer.receiveNoWait().value();
                if (label(message).startsWith("poison")) {
                    client.session.createProducer(queue_); // A round trip, behind the request for the next message.
                    break;
                }
                handled << label(message).remove('*');
                message.acknowledge();
            }
            proxy.cut();
            QVERIFY(waitUntil([&] { return site_->shown("DISPLAY QSTATUS(Q)", "IPPROCS") == "0"; }));
        }
        QCOMPARE(handled.join(' '), "a b c");
        QCOMPARE(site_->browse("BAD").remove('*'), "poison");
    }

    void afterAReconnectionOldMessagesComeAgainAndNewOnesAreReady() {
        site_->send(queue_, "a b");
        Proxy proxy{site_->broker.port()};
        const Client client{proxy.through(site_->factory({{"CLIENTRECONNECTOPTIONS", "QMGR"}})),
                            SessionMode::IndividualAcknowledge};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        const std::vector<jms::Message> batch = consumer.receiveBatch(2, patience);
        consumer.readyDescriptor();
        batch.at(1).acknowledge();
        proxy.cut();
        QVERIFY(isReadable(consumer));
        VERIFY_THROWS(TransactionRolledBackException, batch.at(0).acknowledge());
        const jms::Message again = consumer.receiveNoWait().value();
        QCOMPARE(label(again), "a*");
        again.acknowledge();
        QCOMPARE(site_->shown("DISPLAY QSTATUS(Q)", "CURDEPTH"), "0");
        QVERIFY(waitUntil([&] { return client.connection.getCounters().reconnections == 1; }));
        QCOMPARE(client.connection.getCounters().losses, 1);
    }

    void aLoopIsNotHeldUpByAQueueManagerThatHangs() {
        Proxy proxy{site_->broker.port()};
        const Client client{proxy.through(site_->factory())};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        site_->send(queue_, "a");
        QVERIFY(isReadable(consumer));
        proxy.stall();
        Log log;
        Task loop{[&] { log.add(drain(consumer)); }};
        const bool hasFinished = loop.finishes();
        proxy.resume();
        QVERIFY(hasFinished);
        QCOMPARE(log.entries(), "a");
    }

    void aDescriptorReportsAnInhibitedQueueAndRecovers() {
        const jms::MessageConsumer consumer = Client{site_->factory()}.session.createConsumer(queue_);
        consumer.readyDescriptor();
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(DISABLED)");
        QVERIFY(isReadable(consumer));
        VERIFY_THROWS(JMSException, consumer.receiveNoWait());
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(ENABLED)");
        site_->send(queue_, "a");
        QString got;
        while (got.isEmpty() && isReadable(consumer)) {
            attempt([&] { got = drain(consumer); }); // It may have asked again too early.
        }
        QCOMPARE(got, "a");
    }

    void chosenMessagesAreMovedAndClearedByTheirIdsAsShown() {
        const Client client{site_->factory()};
        std::vector<std::string> ids;
        for (const char* text : {"a", "b", "c"}) {
            jms::TextMessage message{text};
            client.session.createProducer(queue_).send(message);
            ids.push_back(message.getJMSMessageID());
        }
        VERIFY_PRINTS(site_->command({"move", "Q", "BAD", "--id", ids[1]}), "moved 1\n");
        VERIFY_EXIT(site_->command({"move", "Q", "BAD", "--id", ids[1]}), 1);
        VERIFY_CONTAINS(site_->broker.runMqsc("CLEAR QLOCAL(Q) MSGID(" + ids[1] + ")"), "No message matched");
        site_->broker.runMqsc("CLEAR QLOCAL(Q) MSGID(" + ids[0] + ")");
        QVERIFY_THROWS_EXCEPTION(std::exception, site_->broker.runMqsc("CLEAR QLOCAL(Q) SELECTOR('')"));
        QVERIFY_THROWS_EXCEPTION(std::exception, site_->broker.runMqsc("CLEAR QLOCAL(Q) ENTRIES('')"));
        QCOMPARE(site_->browse("Q") + " " + site_->browse("BAD"), "c b");
    }
};

QTEST_GUILESS_MAIN(PoolTest)
#include "pool_test.moc"
