#undef signals // Qt's keyword is the name of a field in the wire structures.

#include "simulation.hpp"

#include <QTest>

using namespace orchard::multicast;
using namespace std::chrono_literals;
using Bodies = std::vector<std::string>;

namespace {

constexpr SourceSettings usual{.historyBytes = 100 << 10};

/// With `large`, some take several datagrams.
Bodies bodies(int from, int to, bool large = false) {
    Bodies made;
    for (int number = from; number < to; ++number) {
        made.push_back(std::to_string(number) + std::string(large && number % 97 == 0 ? 9000 : 200, '.'));
    }
    return made;
}

bool isSubsequence(const Bodies& part, const Bodies& whole) {
    return std::ranges::includes(
               whole, part, {}, [](const std::string& body) { return std::stoi(body); },
               [](const std::string& body) { return std::stoi(body); }) &&
           std::ranges::all_of(part, [&](const std::string& body) { return body == whole[std::stoul(body)]; });
}

} // namespace

class StreamTest : public QObject {
    Q_OBJECT

private slots:
    void everyMessageComesInOrderDespiteLoss_data() {
        QTest::addColumn<double>("loss");
        QTest::addColumn<bool>("early");
        for (const int percent : {0, 5, 20, 40}) {
            QTest::addRow("%d%% early", percent) << percent / 100.0 << true;
            QTest::addRow("%d%% late", percent) << percent / 100.0 << false;
        }
    }
    void everyMessageComesInOrderDespiteLoss() {
        QFETCH(const double, loss);
        QFETCH(const bool, early);
        const Bodies sent = bodies(0, 1500, true);
        for (unsigned seed = 1; seed <= 3; ++seed) {
            Simulation world(usual, seed);
            world.loss = loss;
            world.reorders = true;
            for (int count = 0; count < 3; ++count) {
                world.subscribe(early);
            }
            world.run(1ms);
            QVERIFY(world.publish(sent) && world.finish());
            for (const Simulation::Node& node : world.nodes) {
                QCOMPARE(node.lost, 0U);
                QVERIFY(node.bodies == sent);
            }
            QVERIFY(loss == 0 || world.source->repairs() > 0);
        }
    }

    void withoutHistoryEachLostMessageIsCounted() {
        const Bodies sent = bodies(0, 2000, true);
        for (unsigned seed = 1; seed <= 5; ++seed) {
            Simulation world({}, seed);
            world.loss = 0.2;
            const Simulation::Node& node = world.subscribe(true);
            QVERIFY(world.publish(sent) && world.finish());
            QVERIFY(node.lost > 0);
            QCOMPARE(node.bodies.size() + node.lost, sent.size());
            QVERIFY(isSubsequence(node.bodies, sent));
            QCOMPARE(world.source->roster().lost(), node.lost);
        }
    }

    void aHeartbeatShowsThatTheLastDatagramWasLost() {
        Simulation world(usual);
        const Simulation::Node& node = world.subscribe(true);
        world.run(5s);
        world.passes = [](const Datagram& each) {
            return !std::holds_alternative<Data>(each) || std::get<Data>(each).isRepair;
        };
        QVERIFY(world.publish({"only"}));
        world.run(50ms);
        QCOMPARE(node.bodies, Bodies{"only"});
    }

    void anIdlePublisherBeatsAtItsInterval() {
        Simulation world({.heartbeat = 500ms});
        world.run(5s);
        int beats = 0;
        world.passes = [&beats](const Datagram&) { return ++beats > 0; };
        world.run(10s);
        QVERIFY2(beats >= 19 && beats <= 21, std::to_string(beats).c_str());
    }

    void oneRepairServesAllWhoMissedADatagram() {
        Simulation world(usual);
        for (int count = 0; count < 50; ++count) {
            world.subscribe(true);
        }
        world.passes = [](const Datagram& each) {
            const auto* data = std::get_if<Data>(&each);
            return data == nullptr || data->sequence != 2 || data->isRepair;
        };
        QVERIFY(world.publish(bodies(0, 30)) && world.finish());
        int requests = 0;
        for (const Simulation::Node& node : world.nodes) {
            QCOMPARE(node.bodies, bodies(0, 30));
            requests += node.requests;
        }
        QCOMPARE(world.source->repairs(), 1U);
        QVERIFY2(requests < 15, std::to_string(requests).c_str());
    }

    void aLateJoinerGetsTheHistoryOnlyIfItAsks() {
        Simulation world({.historyBytes = 20 << 10});
        const Bodies sent = bodies(0, 520, true);
        QVERIFY(world.publish({sent.begin(), sent.begin() + 500}));
        world.run(10ms);
        const Simulation::Node& plain = world.subscribe(false);
        const Simulation::Node& curious = world.subscribe(false, {.wantsHistory = true});
        QVERIFY(world.runUntil([&] { return !curious.bodies.empty(); }));
        QVERIFY(world.publish({sent.begin() + 500, sent.end()}) && world.finish());
        QCOMPARE(plain.bodies, Bodies(sent.begin() + 500, sent.end()));
        QVERIFY(curious.bodies.size() > 40 && curious.bodies.size() < 120);
        QCOMPARE(curious.bodies, Bodies(sent.end() - std::ssize(curious.bodies), sent.end()));
        QCOMPARE(plain.lost + curious.lost, 0U);
    }

    void aRecordingIsNotDelivered() {
        Simulation world(usual);
        std::vector<std::string> recording;
        world.passes = [&recording](const Datagram& each) {
            encode(each, recording.emplace_back());
            return true;
        };
        Simulation::Node& witness = world.subscribe(false);
        world.run(1ms);
        QVERIFY(world.publish(bodies(0, 50)) && world.finish());
        world.source.reset();
        world.run(1min);
        Simulation::Node& newcomer = world.subscribe(false, {.wantsHistory = true});
        for (const std::string& bytes : recording) {
            world.post(&witness, parse(bytes).value());
            world.post(&newcomer, parse(bytes).value());
        }
        world.run(1min);
        QCOMPARE(witness.bodies, bodies(0, 50));
        QCOMPARE(newcomer.bodies, Bodies{});
        QCOMPARE(newcomer.lost + witness.lost, 0U);
        QVERIFY(newcomer.sink.totals().rejected > 0);
    }

    void aSilentSubscriberIsLeftBehindAndLearnsWhatItLost() {
        Simulation world(usual);
        const Simulation::Node& healthy = world.subscribe(true);
        Simulation::Node& absent = world.subscribe(true);
        const Bodies sent = bodies(0, 3000);
        QVERIFY(world.publish({sent.front()}));
        world.run(10ms);
        absent.isCutOff = true;
        const Time start = world.now;
        QVERIFY(world.publish({sent.begin() + 1, sent.end()}));
        QVERIFY(world.runUntil([&] { return healthy.bodies == sent; }));
        QVERIFY(world.now - start >= 1s && world.now - start < 1200ms);
        world.run(1min);
        absent.isCutOff = false;
        world.run(3s);
        QVERIFY(absent.lost > 0 && isSubsequence(absent.bodies, sent));
        QCOMPARE(absent.bodies.size() + absent.lost, sent.size());
    }

    void aSubscriberThatThePublisherCannotHearLearnsWhatItLost() {
        Simulation world(usual);
        QVERIFY(world.publish(bodies(0, 10)));
        world.run(1s);
        Simulation::Node& mended = world.subscribe(false);
        Simulation::Node& mute = world.subscribe(false);
        mended.isMute = mute.isMute = true;
        world.run(10ms);
        QVERIFY(world.publish(bodies(10, 110, true)));
        world.run(10s);
        QCOMPARE(mended.lost, 100U);

        mended.isMute = false;
        QVERIFY(world.publish(bodies(110, 120)));
        world.run(500ms);
        world.source.reset();
        world.run(1min);
        QCOMPARE(mended.bodies, bodies(110, 120));
        QCOMPARE(mended.lost, 100U);
        QCOMPARE(mute.bodies, Bodies{});
        QCOMPARE(mute.lost, 110U);
    }

    void theGapsOfADeadPublisherAreGivenUp() {
        Simulation world(usual);
        const Simulation::Node& node = world.subscribe(true);
        world.passes = [](const Datagram& each) {
            return !std::holds_alternative<Data>(each) || std::get<Data>(each).sequence != 2;
        };
        QVERIFY(world.publish(bodies(0, 30)));
        world.run(2ms);
        world.source.reset();
        world.run(10s);
        QVERIFY(node.lost > 0);
        QCOMPARE(node.bodies.size() + node.lost, 30U);
        QCOMPARE(node.bodies.back(), bodies(29, 30).front());
    }

    void aSubscriberCanHoldAStreamButNotForEver() {
        Simulation world(usual);
        Simulation::Node& node = world.subscribe(true);
        world.run(10ms);
        node.sink.setHolding(true);
        QVERIFY(world.publish(bodies(0, 1000)));
        world.run(2s);
        QVERIFY(node.bodies.size() > 100 && node.bodies.size() < 500);
        world.run(2s);
        QCOMPARE(node.bodies, bodies(0, 1000));
    }

    void oneThatWantsNoRepairsAsksForNone() {
        Simulation world(usual);
        world.loss = 0.2;
        const Simulation::Node& node = world.subscribe(true, {.wantsRepairs = false});
        QVERIFY(world.publish(bodies(0, 1000)));
        world.run(10s);
        QCOMPARE(world.source->repairs(), 0U);
        QVERIFY(node.lost > 0);
        QCOMPARE(node.bodies.size() + node.lost, 1000U);
    }

    void theRateIsKept() {
        Simulation world({.historyBytes = 100 << 10, .bytesPerSecond = 100'000});
        world.subscribe(true);
        const Time start = world.now;
        QVERIFY(world.publish(bodies(0, 2000)) && world.finish());
        QVERIFY(world.now - start > 4s && world.now - start < 5s);
    }

    void whatIsSkippedWhileASubscriberJoinsIsReported() {
        Simulation world(usual);
        QVERIFY(world.publish({"before"}));
        world.source->skip(4, world.now);
        world.run(1s);
        const Simulation::Node& node = world.subscribe(false);
        world.now += 1ms;
        world.source->skip(3, world.now);
        world.run(1s);
        QCOMPARE(node.lost, 3U);
    }

    void skippedMessagesAreReportedAsLost() {
        Simulation world(usual);
        const Simulation::Node& node = world.subscribe(true);
        QVERIFY(world.publish({"a"}));
        world.source->skip(3, world.now);
        QVERIFY(world.publish({"b"}));
        world.source->skip(2, world.now);
        QVERIFY(world.finish());
        QCOMPARE(node.bodies, (Bodies{"a", "b"}));
        QCOMPARE(node.lost, 5U);
    }
};

QTEST_APPLESS_MAIN(StreamTest)
#include "stream_test.moc"
