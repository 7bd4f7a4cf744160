#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <QRegularExpression>

#include <deque>
#include <set>
#include <sstream>
#include <utility>

using namespace orchard::test;
namespace jms = orchard::jms;

namespace {

/// The most messages that a consumer reads ahead.
constexpr int readAheadWindow = 2048;

/// One line of a clone_worker.
struct Sighting {
    std::int64_t time = 0;
    bool flagged = false;
    int number = 0;
    std::size_t clone = 0;
};

/// A broker with the durable subscription "work", and its clones. A message's body is its number.
class Workshop {
public:
    explicit Workshop(const std::string& mqsc = {}) {
        if (!mqsc.empty()) {
            broker.runMqsc(mqsc);
        }
        const std::string address = R"("HOSTNAME": "127.0.0.1", "PORT": )" + std::to_string(broker.port());
        directory = folder_.write("directory.json", R"({
            "factory": {"type": "CF", "CLIENTID": "shop", "CLONESUP": "${CLONESUP:-ENABLED}", )" +
                                                        address + R"(},
            "jobs": {"type": "Topic", "TOPIC": "jobs", "READAHEADALLOWED": "YES"}})");
        orchard::jndi::InitialContext{directory}
            .lookup<jms::ConnectionFactory>("factory")
            .createConnection()
            .createSession()
            .createDurableSubscriber(jms::Topic{"jobs"}, "work");
        const QString shown = QString::fromStdString(broker.runMqsc("DISPLAY SUB('JMS:QM1:shop:work') DEST"));
        queue = QRegularExpression{R"(DEST\((.+?)\))"}.match(shown).captured(1).toStdString();
    }

    /// Persistent. With `groups`, a message's group is its number modulo that.
    void publish(int first, int count, int groups = 0) const {
        const jms::Session session =
            broker.connectionFactory().createConnection().createSession(jms::SessionMode::Transacted);
        const jms::MessageProducer producer = session.createProducer(jms::Topic{"topic://jobs?putAsyncAllowed=1"});
        for (int number = first; number < first + count; ++number) {
            jms::TextMessage message{std::to_string(number)};
            if (groups > 0) {
                message.setStringProperty("JMSXGroupID", "group" + std::to_string(number % groups));
            }
            producer.send(message);
            if (number % 1000 == 999) {
                session.commit();
            }
        }
        session.commit();
    }

    Command cloneCommand(Arguments settings = {}) const {
        settings.insert(settings.begin(), {CLONE_WORKER, directory});
        return {settings};
    }
    Process& startClone(const Arguments& settings = {}) { return clones.emplace_back(cloneCommand(settings)); }

    /// Unacknowledged messages count.
    int depth(const std::string& name) const {
        const QString shown = QString::fromStdString(broker.runMqsc("DISPLAY QLOCAL('" + name + "') CURDEPTH"));
        return std::stoi(QRegularExpression{R"(CURDEPTH\((\d+)\))"}.match(shown).captured(1).toStdString());
    }
    bool drains() const {
        return waitUntil([this] { return depth(queue) == 0; }, 3 * patience);
    }
    /// Those that no consumer holds.
    std::size_t waiting() const { return run(broker.client({"browse", queue, "--json"})).lines().size(); }

    std::size_t handled() const {
        std::size_t sum = 0;
        for (const Process& clone : clones) {
            sum += clone.lineCount();
        }
        return sum;
    }

    /// Ends the clones, and gives what they have seen in the order of time.
    std::vector<Sighting> finish() {
        std::vector<Sighting> all;
        for (std::size_t clone = 0; clone < clones.size(); ++clone) {
            std::istringstream lines{clones[clone].kill().out};
            for (Sighting one{.clone = clone}; lines >> one.time >> one.flagged >> one.number;) {
                all.push_back(one);
            }
        }
        std::ranges::sort(all, {}, &Sighting::time);
        return all;
    }

    BrokerProcess broker;
    std::string directory;
    std::string queue;
    std::deque<Process> clones;

private:
    TemporaryFolder folder_;
};

struct Tally {
    explicit Tally(const std::vector<Sighting>& sightings) {
        for (const Sighting& one : sightings) {
            const bool repeat = !numbers.insert(one.number).second;
            repeats += repeat ? 1 : 0;
            flagged += one.flagged ? 1 : 0;
            unflaggedRepeats += repeat && !one.flagged ? 1 : 0;
        }
    }

    /// Whether exactly the numbers below `count` were seen.
    bool covers(int count) const {
        return std::ssize(numbers) == count && *numbers.begin() == 0 && *numbers.rbegin() == count - 1;
    }

    std::set<int> numbers;
    int repeats = 0;
    int flagged = 0;
    int unflaggedRepeats = 0;
};

std::string numberLines(int first, int count) {
    std::string text;
    for (int number = first; number < first + count; ++number) {
        text += std::to_string(number) + "\n";
    }
    return text;
}

Outcome sendSales(const BrokerProcess& broker, int first, int count) {
    return run(broker.client({"send", "topic://sales"}), numberLines(first, count));
}

Command receiveSales(const BrokerProcess& broker, const std::string& option, int value) {
    return broker.client({"receive", "topic://sales", "--durable", "SUB1", option, std::to_string(value)});
}

} // namespace

class CrashTest : public QObject {
    Q_OBJECT

private slots:
    void threeClonesDrainABacklogWhileOneIsKilled() {
        constexpr int total = 30'000;
        constexpr int unacknowledged = 50;
        Workshop shop;
        shop.publish(0, total);
        // All three stop in the middle of a batch, so each holds a share while the others still have theirs.
        for (int i = 0; i < 3; ++i) {
            shop.startClone({"batch=100", "pause=" + std::to_string(2000 + unacknowledged)});
        }
        for (const Process& clone : shop.clones) {
            QVERIFY2(clone.waitForErr("paused"), clone.err().c_str());
        }
        shop.clones[0].write("go\n");
        shop.clones[2].write("go\n");
        shop.clones[1].kill();
        QVERIFY(shop.drains());

        const Tally tally{shop.finish()};
        QVERIFY(tally.covers(total));
        QCOMPARE(tally.repeats, unacknowledged);
        QCOMPARE(tally.unflaggedRepeats, 0);
        QVERIFY2(tally.flagged <= unacknowledged + readAheadWindow, std::to_string(tally.flagged).c_str());
    }

    void withoutCloneSupportTheSecondConsumerIsToldWhoHoldsTheSubscription() {
        Workshop shop;
        Command exclusive = shop.cloneCommand();
        exclusive.environment["CLONESUP"] = "DISABLED";
        const Process holder{exclusive};
        VERIFY_LISTENING(holder);

        VERIFY_REFUSED(run(exclusive), 1, "2429", "clone_worker", "127.0.0.1");
        shop.publish(0, 1);
        QVERIFY(holder.waitForLines(1));
    }

    void aDurableSubscriberGoesOnAfterTheBrokerIsKilled() {
        BrokerProcess broker;
        Process first{receiveSales(broker, "--count", 3)};
        VERIFY_LISTENING(first);
        VERIFY_EXIT(sendSales(broker, 1, 3), 0);
        VERIFY_PRINTS(first.wait(), numberLines(1, 3));

        broker.restart();
        VERIFY_EXIT(sendSales(broker, 4, 2), 0);
        VERIFY_PRINTS(run(receiveSales(broker, "--wait", 0)), numberLines(4, 2));
    }

    void aDurableSubscriberGetsWhatWasPublishedWhileItWasAway() {
        BrokerProcess broker;
        Process first{receiveSales(broker, "--count", 10)};
        VERIFY_LISTENING(first);
        VERIFY_EXIT(sendSales(broker, 1, 10), 0);
        VERIFY_PRINTS(first.wait(), numberLines(1, 10));
        VERIFY_EXIT(sendSales(broker, 11, 3), 0);

        broker.restart();
        VERIFY_PRINTS(run(receiveSales(broker, "--wait", 0)), numberLines(11, 3));
    }

    void whatWasConfirmedSurvivesABrokerKilledUnderLoad() {
        Workshop shop;
        const Process& clone = shop.startClone({"batch=10"});
        Process publisher{shop.broker.client({"send", "topic://jobs", "--print-ids"})};
        publisher.write(numberLines(0, 100'000));
        QVERIFY2(clone.waitForLines(300), clone.err().c_str());
        shop.broker.kill();
        VERIFY_REFUSED(publisher.wait(), 1, " sent)");
        VERIFY_EXIT(shop.clones[0].wait(), 1);

        shop.broker.restart();
        shop.startClone({"batch=100"});
        QVERIFY(shop.drains());
        const Tally tally{shop.finish()};
        const auto confirmed = static_cast<int>(publisher.lineCount());
        QVERIFY(tally.covers(confirmed) || tally.covers(confirmed + 1)); // The last send was in doubt.
        QCOMPARE(tally.unflaggedRepeats, 0);
    }

    void messagesReadAheadGoBackInOrder_data() {
        QTest::addColumn<bool>("killed");
        QTest::newRow("closed") << false;
        QTest::newRow("killed") << true;
    }

    void messagesReadAheadGoBackInOrder() {
        const QFETCH(bool, killed);
        Workshop shop;
        shop.publish(0, 101);
        Process& holder = shop.startClone({"pause=1"});
        QVERIFY2(holder.waitForErr("paused"), holder.err().c_str());
        QVERIFY(waitUntil([&] { return shop.waiting() == 0; }));
        QCOMPARE(shop.depth(shop.queue), 100);
        if (killed) {
            holder.kill();
        } else {
            holder.write("close\n");
            VERIFY_EXIT(holder.wait(), 0);
        }

        shop.startClone();
        QVERIFY(shop.drains());
        const std::vector<Sighting> seen = shop.finish();
        QCOMPARE(std::ssize(seen), 101);
        for (int number = 1; number <= 100; ++number) {
            QCOMPARE(seen[number].number, number);
            QCOMPARE(seen[number].flagged, killed);
        }
    }

    void onlyTheMessageThatCrashesItsConsumerIsDeadLettered_data() {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<int>("batch");
        QTest::newRow("automatic") << "auto" << 1;
        QTest::newRow("acknowledged singly") << "client" << 1;
        QTest::newRow("committed in batches") << "transacted" << 10;
    }

    void onlyTheMessageThatCrashesItsConsumerIsDeadLettered() {
        const QFETCH(QString, mode);
        const QFETCH(int, batch);
        Workshop shop{"DEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\n"
                      "ALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(2)"};
        shop.publish(0, 100);
        const Arguments settings{"mode=" + mode.toStdString(), "batch=" + std::to_string(batch), "crash=43"};
        int crashes = 0;
        for (;; ++crashes) {
            QVERIFY2(crashes <= 3, "BOTHRESH(2) allows two crashes, and one more to find the message to blame");
            Process& clone = shop.startClone(settings);
            QVERIFY(waitUntil([&] { return !clone.isRunning() || shop.depth(shop.queue) == 0; }));
            if (clone.isRunning()) {
                break;
            }
            VERIFY_EXIT(clone.wait(), 128 + SIGKILL);
        }
        QVERIFY(crashes >= 2);
        const Tally tally{shop.finish()};
        QVERIFY(tally.covers(100));
        QCOMPARE(tally.unflaggedRepeats, 0);

        QCOMPARE(shop.depth("DEAD"), 1);
        const Outcome dead = run(shop.broker.client({"receive", "queue:///DEAD", "--wait", "0", "--raw"}));
        QVERIFY2(dead.out.ends_with("43"), dead.describe().c_str());
    }

    void groupsStayInOrderWhileClonesJoinAndDie() {
        constexpr int groups = 200;
        constexpr int total = 6000;
        constexpr int perRound = 1000;
        Workshop shop;
        // Each dies in the middle of a batch, with messages read ahead, and is replaced.
        const auto keepSixClones = [&] {
            for (auto alive = std::ranges::count_if(shop.clones, &Process::isRunning); alive < 6; ++alive) {
                shop.startClone({"batch=7", "lifetime=" + std::to_string(300 + 11 * shop.clones.size())});
            }
        };
        for (int first = 0; first < total; first += perRound) {
            keepSixClones();
            shop.publish(first, perRound, groups);
            QVERIFY(waitUntil([&] {
                keepSixClones();
                return std::cmp_greater(shop.handled(), first + perRound / 2);
            }));
        }
        QVERIFY(waitUntil([&] {
            keepSixClones();
            return shop.depth(shop.queue) == 0;
        }));

        const std::vector<Sighting> seen = shop.finish();
        std::map<int, Sighting> latest;
        for (const Sighting& one : seen) {
            const auto previous = latest.find(one.number % groups);
            const int expected = previous == latest.end() ? one.number % groups : previous->second.number + groups;
            // A clone that takes a group over starts again at its first unacknowledged message.
            const bool takesOver = previous != latest.end() && previous->second.clone != one.clone;
            QVERIFY2(one.number == expected || (takesOver && one.number < expected),
                     (std::to_string(one.number) + " came instead of " + std::to_string(expected)).c_str());
            latest[one.number % groups] = one;
        }
        const Tally tally{seen};
        QVERIFY(tally.covers(total));
        QCOMPARE(tally.unflaggedRepeats, 0);
        QVERIFY(tally.repeats > 0);
    }
};

QTEST_GUILESS_MAIN(CrashTest)
#include "crash_test.moc"
