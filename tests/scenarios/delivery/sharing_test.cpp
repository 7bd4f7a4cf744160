// Clones that read ahead share their work, and every message that nobody consumes is counted.
#include "site.hpp"

#include <barrier>
#include <list>

using namespace kit;

class SharingTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Topic ahead_{"topic://work?readAheadAllowed=1"};

    jms::MessageConsumer join(const Client& client) { return client.session.createDurableSubscriber(ahead_, "audit"); }

private slots:
    void init() { site_.emplace(); }

    void threeClonesShareThirtyGroups_data() {
        QTest::addColumn<bool>("readAhead");
        QTest::addColumn<int>("batch");
        for (const int batch : {0, 20}) {
            QTest::addRow("one at a time, batch %d", batch) << false << batch;
            QTest::addRow("read ahead, batch %d", batch) << true << batch;
        }
    }

    void threeClonesShareThirtyGroups() {
        QFETCH(bool, readAhead);
        QFETCH(int, batch);
        constexpr int total = 3000, groups = 30;
        jms::Topic topic = ahead_;
        topic.setProperty("READAHEADALLOWED", readAhead);
        join(site_->clone());
        QStringList words;
        for (int number = 0; number < total; ++number) {
            words << QString("%1:%2").arg(number % groups).arg(number / groups);
        }
        site_->send(topic, words.join(' '));

        // A clone that has had its third waits until each has a fifth, so no outcome depends on who gets the processor.
        // How evenly groups are shared at an equal pace is tested in core.groups.
        std::array<std::atomic<int>, 3> handled{};
        const auto hasEachAFifth = [&handled] {
            return std::ranges::all_of(handled, [](int each) { return each >= total / 5; });
        };
        std::array<std::atomic<int>, groups> due{};
        std::atomic<int> done = 0, outOfOrder = 0;
        std::barrier opened{3};
        std::list<Task> clones;
        for (std::atomic<int>& own : handled) {
            clones.emplace_back([&] {
                const Client client = site_->clone({}, SessionMode::Transacted);
                const jms::MessageConsumer consumer = client.session.createDurableSubscriber(topic, "audit");
                opened.arrive_and_wait();
                while (done < total) {
                    const std::optional<jms::Message> message = consumer.receive(20ms);
                    if (message) {
                        const QStringList parts = label(*message).split(':');
                        outOfOrder += due[parts[0].toInt()]++ != parts[1].toInt() ? 1 : 0;
                        ++own;
                        ++done;
                    }
                    if (!message || batch == 0 || own % batch == 0) {
                        client.session.commit();
                    }
                    if (own == total / 3) {
                        client.session.commit();
                        (void)orchard::test::waitUntil(hasEachAFifth, 2 * patience);
                    }
                }
                client.session.commit();
            });
        }
        for (Task& clone : clones) {
            QVERIFY(clone.finishes(4 * patience));
        }
        QCOMPARE(outOfOrder, 0);
        QVERIFY2(hasEachAFifth(), qPrintable(QString("%1 %2 %3").arg(+handled[0]).arg(+handled[1]).arg(+handled[2])));
    }

    void whatAStuckCloneHasNotSeenGoesToAnIdleOne_data() {
        QTest::addColumn<int>("mode");
        for (const SessionMode mode : {SessionMode::AutoAcknowledge, SessionMode::Transacted}) {
            QTest::addRow("mode %d", static_cast<int>(mode)) << static_cast<int>(mode);
        }
    }

    void whatAStuckCloneHasNotSeenGoesToAnIdleOne() {
        QFETCH(int, mode);
        Gate release;
        Log stuckLog;
        const Client client = site_->clone({}, static_cast<SessionMode>(mode));
        const jms::MessageConsumer stuck = join(client);
        site_->send(ahead_, "slow " + numbers(100));
        stuck.setMessageListener([&](const jms::Message& message) {
            stuckLog.add(label(message));
            release.await(2 * patience);
        });
        QCOMPARE(stuckLog.await(1), "slow");
        const jms::MessageConsumer idle = join(site_->clone());
        const QString taken = next(idle, 100);
        idle.close();
        release.open();
        QCOMPARE(taken, numbers(100));
        site_->send(ahead_, "later");
        QCOMPARE(stuckLog.await(2), "slow later");
        stuck.close();
    }

    void aSlowListenerHasLittleToWorkOffAtItsClose() {
        Log log;
        const jms::MessageConsumer slow = join(site_->clone());
        site_->send(ahead_, numbers(300));
        slow.setMessageListener([&](const jms::Message& message) {
            std::this_thread::sleep_for(100ms); // Its work.
            log.add(label(message));
        });
        log.await(1);
        slow.close();
        const QString heard = log.entries();
        QVERIFY2(heard.count(' ') < 100, qPrintable(heard));
        QCOMPARE(heard + ' ' + drain(join(site_->clone())), numbers(300));
    }

    void messagesThatExpireInTheClientAreFreedAndCounted_data() {
        QTest::addColumn<int>("mode");
        for (const int mode : {0, 1, 2, 3}) {
            QTest::addRow("mode %d", mode) << mode;
        }
    }

    void messagesThatExpireInTheClientAreFreedAndCounted() {
        QFETCH(int, mode);
        const jms::MessageConsumer consumer = join(site_->clone({}, static_cast<SessionMode>(mode)));
        QVERIFY(!consumer.receiveNoWait());
        jms::JMSProducer producer = site_->factory().createContext().createProducer().setTimeToLive(moment);
        for (int count = 0; count < 5; ++count) {
            producer.send(ahead_, "brief");
        }
        awaitTime(now() + 2 * moment);
        QVERIFY(orchard::test::waitUntil([&] { return !consumer.receiveNoWait() && site_->status("BACKLOG") == "0"; }));
        QCOMPARE(site_->status("EXPIRED"), "5");
    }

    void dropOldDropsDelayedMessagesToo() {
        site_->broker.runMqsc(
            "DEFINE QLOCAL(D) MAXDEPTH(3)\nDEFINE SUB('JMS:D') TOPICSTR('work') DEST(D) FULLACT(DROPOLD)");
        jms::JMSProducer producer = site_->factory().createContext().createProducer().setDeliveryDelay(1h);
        for (int count = 0; count < 5; ++count) {
            producer.send(ahead_, "late");
        }
        site_->send(ahead_, "a b");
        QCOMPARE(site_->status("BACKLOG") + ' ' + site_->status("DROPPED"), "3 4");
        QCOMPARE(site_->browse("D"), "a b");
    }

    void commandsSayHowManyMessagesTheyDestroy() {
        site_->broker.runMqsc("DEFINE QLOCAL(Q)");
        join(site_->clone());
        const std::string own = site_->shown("DISPLAY SUB('JMS:*') DEST", "DEST").toStdString();
        site_->send(ahead_, "a b c");
        site_->broker.runMqsc("MOVE QLOCAL(" + own + ") TOQLOCAL(Q) SELECTOR('word = ''a'' ')");
        VERIFY_CONTAINS(site_->broker.runMqsc("CLEAR QLOCAL(" + own + ")"), "2 messages were deleted");
        QCOMPARE(site_->status("MOVED") + ' ' + site_->status("CLEARED"), "1 2");
        site_->send(ahead_, "d e f");
        VERIFY_CONTAINS(site_->broker.runMqsc("DELETE SUB('JMS:QM1:pricing:audit')"), "3 messages were deleted");
        VERIFY_CONTAINS(site_->broker.runMqsc("DELETE QLOCAL(Q) PURGE"), "1 message was deleted");
    }
};

QTEST_GUILESS_MAIN(SharingTest)
#include "sharing_test.moc"
