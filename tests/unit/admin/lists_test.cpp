// Long lists on the command queue, a turn at a time, and administration while memory is short.
#include "manager.hpp"

#include <admin/escape.hpp>

#include <QTest>

using namespace orchard;
using test::Manager;
using test::Texts;
namespace pcf = wire::pcf;

namespace {

/// Leaves 448 KiB to the queues.
constexpr std::size_t smallBudget = (37 << 20) + (85 << 10);

/// A program that sends commands, and reads their replies when it is told to.
class Asker {
public:
    Asker(Manager& manager, std::string queue, const std::string& attributes = {})
        : m_(manager), session_(manager.connect()), queue_(std::move(queue)) {
        m_.script("DEFINE QLOCAL(" + queue_ + ") " + attributes);
        commands_ = &m_.open(session_, core::commandQueueName, wire::openOption::output);
    }

    void ask(const std::string& command) {
        wire::Descriptor descriptor{.format = wire::format::admin, .replyToQueue = queue_};
        session_.put(*commands_, descriptor, {},
                     pcf::encode(admin::toRequest({command, admin::ReplyForm::Fields}), wire::ByteOrder::Big));
        m_.core().dispatch();
    }

    void read() {
        for (const test::Received& message : m_.take(queue_)) {
            const pcf::Message response = pcf::decode(message.data);
            QCOMPARE(response.sequence, ++sequence_);
            admin::addResponse(open, response);
            if (response.last) {
                replies.push_back(std::exchange(open, {}));
                sequence_ = 0;
            }
        }
    }

    /// Reads until there are that many whole replies. Returns the most records that one turn gave.
    std::size_t readUntil(std::size_t count) {
        std::size_t most = 0;
        for (int turn = 0; replies.size() < count; ++turn) {
            if (turn == 1000) {
                throw std::runtime_error("the reply does not end");
            }
            const std::size_t before = records();
            read();
            most = std::max(most, records() - before);
            m_.pass(1);
        }
        return most;
    }

    std::vector<admin::Reply> replies;
    admin::Reply open;

private:
    std::size_t records() const {
        std::size_t count = open.records.size();
        for (const admin::Reply& reply : replies) {
            count += reply.records.size();
        }
        return count;
    }

    Manager& m_;
    core::Session& session_;
    std::string queue_;
    core::Handle* commands_ = nullptr;
    int sequence_ = 0;
};

Texts valuesOf(const admin::Reply& reply, std::string_view heading) {
    Texts values;
    for (const admin::Record& record : reply.records) {
        values.push_back(admin::Reply{{record}}.field(heading));
    }
    return values;
}

Texts numbered(std::string_view start, int count) {
    Texts names;
    for (int number = 0; number < count; ++number) {
        names.push_back(fmt::format("{}{:04}", start, number));
    }
    return names;
}

/// So many that their list does not fit on a reply queue at once.
void addTopics(Manager& m) {
    for (const std::string& topic : numbered("t/", 3000)) {
        m.core().topics().reach(topic);
    }
}

void takeTurns(Manager& m, int count) {
    for (int turn = 0; turn < count; ++turn) {
        m.pass(1);
    }
}

void addAbsent(Manager& m, const std::string& topic, const Texts& names) {
    core::Session& session = m.connect();
    for (const std::string& name : names) {
        m.subscribe(session, topic, name);
    }
    session.end(core::Ending::Orderly);
}

/// Returns how many of that many persistent publications were taken.
int publishAll(Manager& m, const std::string& topic, int count) {
    int taken = 0;
    while (taken < count && m.publish(topic, "x", {.persistence = wire::persistence::yes}) == 0) {
        ++taken;
    }
    return taken;
}

} // namespace

class ListsTest : public QObject {
    Q_OBJECT

private slots:
    void aDumpComesInSlicesAndWaitsForItsReader() {
        Manager m;
        for (const std::string& name : numbered("Q", 2000)) {
            m.script(fmt::format("DEFINE QLOCAL({0})\nDEFINE SUB({0}) TOPICSTR(t) DEST({0})", name));
        }
        Asker asker(m, "R", "MAXDEPTH(4)");
        const admin::Reply whole = m.run("DUMP QMGR");
        QVERIFY(whole.records.size() > 4000);
        asker.ask("DUMP QMGR");
        takeTurns(m, 100);
        QCOMPARE(m.depth("R"), 4);
        QVERIFY(asker.readUntil(1) < 500);
        QVERIFY(asker.replies.at(0) == whole);
    }

    void aScriptInSlicesWaitsForEachLongCommand() {
        Manager m;
        m.script("DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nDEFINE TOPIC(T) TOPICSTR(old)");
        for (int number = 0; number < 5000; ++number) {
            m.put("A", "x");
        }
        for (const std::string& name : numbered("S", 600)) {
            m.script(fmt::format("DEFINE SUB({0}) TOPICOBJ(T) TOPICSTR({0}) DEST(A)", name));
        }
        using State = admin::ScriptExecution::State;
        admin::ScriptExecution script(m.administrator(), {.isSystem = true},
                                      "MOVE QLOCAL(A) TOQLOCAL(B)\nCLEAR QLOCAL(B)\nDELETE TOPIC(T)\n"
                                      "DEFINE TOPIC(T) TOPICSTR(new)\nDISPLAY TPSTATUS('NEW/S0599') SUBCOUNT",
                                      admin::OnExisting::Fail, core::Pace::InSlices);
        QCOMPARE(script.goOn(), State::Waiting);
        QCOMPARE(m.depth("B"), 0);
        for (int turns = 0; script.goOn() != State::Ended; ++turns) {
            QVERIFY(turns < 200);
            m.sync();
            m.pass(1);
        }
        const admin::ScriptResult result = script.result();
        QVERIFY2(result.exitCode == 0, result.report.c_str());
        VERIFY_HAS(result.report, "MOVED(5000)");
        VERIFY_HAS(result.report, "SUBCOUNT(1)");
    }

    void aLongMoveGivesSignsOfLifeAndThenItsCount() {
        Manager m;
        m.script("DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nALTER QMGR CMDEV(NODISPLAY)");
        for (int number = 0; number < 5000; ++number) {
            m.put("A", "x");
        }
        Asker asker(m, "R");
        m.pass(1);
        const int events = m.depth("SYSTEM.ADMIN.COMMAND.EVENT");
        asker.ask("MOVE QLOCAL(A) TOQLOCAL(B)");
        m.pass(1000); // The disk does not answer.
        QCOMPARE(m.depth("SYSTEM.ADMIN.COMMAND.EVENT"), events + 1);
        QCOMPARE(m.depth("R"), 2);
        for (int turn = 0; turn < 100 && asker.replies.empty(); ++turn) {
            m.sync();
            m.pass(1);
            asker.read();
        }
        QCOMPARE(asker.replies.at(0).records.size(), 1U);
        QCOMPARE(asker.replies.at(0).field("MOVED"), "5000");
        QCOMPARE(m.depth("B"), 5000);
    }

    void everyListComesInSlices() {
        constexpr std::size_t count = 450;
        Manager m;
        core::Session& session = m.connect();
        for (const std::string& name : numbered("", count)) {
            m.subscribe(session, "all", "S" + name);
            m.openTopic(session, "t/" + name);
            m.open(m.connect(), "SYSTEM.DEFAULT.LOCAL.QUEUE", wire::openOption::output);
        }
        Asker asker(m, "R");
        const std::tuple<const char*, const char*, std::size_t> lists[] = {
            {"SUB(S0*)", "SUB", count},
            {"SBSTATUS(*)", "SUB", count},
            {"QUEUE(SYSTEM.MANAGED.*)", "QUEUE", count},
            {"QSTATUS(SYSTEM.MANAGED.*)", "QUEUE", count},
            {"QSTATUS(SYSTEM.DEFAULT.LOCAL.QUEUE) TYPE(HANDLE)", "CONN", count},
            {"TPSTATUS('t/+')", "TOPICSTR", count},
            {"TPSTATUS('t/#') TYPE(PUB)", "TOPICSTR", count},
            {"TPSTATUS('all') TYPE(SUB)", "SUBID", count},
            {"CONN(*)", "CONN", count + 2},
            {"CONN(*) TYPE(HANDLE) WHERE(TOPICSTR LK 't/*')", "TOPICSTR", count}};
        for (const auto& [list, key, records] : lists) {
            asker.replies.clear();
            asker.ask(std::string("DISPLAY ") + list);
            QVERIFY2(asker.readUntil(1) < 250, list);
            const Texts keys = valuesOf(asker.replies[0], key);
            QVERIFY2(keys.size() == records && std::set(keys.begin(), keys.end()).size() == records, list);
        }
    }

    void aSearchThatFindsNothingComesInSlicesToo() {
        Manager m;
        addTopics(m);
        Asker asker(m, "R");
        asker.ask("DISPLAY TPSTATUS('#') WHERE(RETAINED EQ YES)");
        takeTurns(m, 5);
        QCOMPARE(m.depth("R"), 0);
        asker.readUntil(1);
        VERIFY_HAS(asker.replies[0].text(), "AMQ8472");
    }

    void aListWaitsForItsReaderAndOnlyItsOwnCommandsWaitForIt() {
        Manager m;
        addTopics(m);
        Asker slow(m, "SLOW");
        Asker other(m, "OTHER");
        slow.ask("DISPLAY TPSTATUS('t/+')");
        slow.ask("DEFINE QLOCAL(NEXT)");
        takeTurns(m, 100);
        QVERIFY(m.depth("SLOW") <= 32);
        other.ask("DISPLAY QLOCAL(NEXT)");
        other.read();
        QCOMPARE(other.replies.at(0).reason, wire::Reason::UnknownObjectName);
        slow.readUntil(2);
        QCOMPARE(valuesOf(slow.replies[0], "TOPICSTR"), numbered("t/", 3000));
        VERIFY_HAS(slow.replies[1].text(), "AMQ8006");
    }

    void aListFitsThroughASmallQueue() {
        Manager m;
        addTopics(m);
        Asker asker(m, "R", "MAXDEPTH(2)");
        asker.ask("DISPLAY TPSTATUS('t/+') PUB");
        asker.readUntil(1);
        QCOMPARE(valuesOf(asker.replies[0], "TOPICSTR"), numbered("t/", 3000));
    }

    void aListGoesOnWhenItsPlaceIsGone() {
        Manager m;
        addTopics(m);
        m.script(
            "DEFINE TOPIC(FIRST) TOPICSTR('t/0000')\nDEFINE TOPIC(LAST) TOPICSTR('t/2999')\nALTER QMGR TREELIFE(0)");
        Asker asker(m, "R");
        asker.ask("DISPLAY TPSTATUS('t/+')");
        m.pass(5000);
        QVERIFY(m.core().topics().find("t/0001") == nullptr);
        asker.readUntil(1);
        const Texts topics = valuesOf(asker.replies[0], "TOPICSTR");
        QVERIFY(std::ranges::adjacent_find(topics, std::greater_equal<>()) == topics.end());
        QCOMPARE(topics.back(), "t/2999");

        addAbsent(m, "a", numbered("S", 300));
        asker.ask("DISPLAY SBSTATUS(*)");
        for (const std::string& name : numbered("S", 290)) {
            m.script("DELETE SUB(" + name + ")");
        }
        asker.readUntil(2);
        const Texts names = valuesOf(asker.replies[1], "SUB");
        QCOMPARE(names.size(), 210U);
        QCOMPARE(names.back(), "S0299");
    }

    void aListIsDroppedOnlyWhenItsReaderHasGone() {
        Manager m;
        addTopics(m);
        Asker deleted(m, "DELETED");
        Asker closed(m, "CLOSED");
        Asker stopped(m, "STOPPED");
        m.open(m.connect(), "STOPPED", wire::openOption::inputShared);
        for (Asker* asker : {&deleted, &closed, &stopped}) {
            asker->ask("DISPLAY TPSTATUS('t/+')");
        }
        deleted.ask("DEFINE QLOCAL(NEXT)");
        m.script("DELETE QLOCAL(DELETED) PURGE");
        takeTurns(m, 10);
        QVERIFY(m.run("DISPLAY QLOCAL(NEXT)").succeeded());
        m.pass(60'000);
        closed.read();
        QVERIFY(!closed.replies.at(0).succeeded());
        VERIFY_HAS(closed.replies[0].records.back().text, "the reply ends early");
        stopped.readUntil(1);
        QCOMPARE(stopped.replies[0].records.size(), 3000U);
    }

    void onlySoManyCommandsWait() {
        Manager m(smallBudget);
        addTopics(m);
        Asker asker(m, "R");
        asker.ask("DISPLAY TPSTATUS('t/+')");
        for (int count = 0; count < 20; ++count) {
            asker.ask("PING QMGR" + std::string(100'000, ' '));
        }
        QCOMPARE(pcf::decode(m.take("R").back().data).reason, 2071);
    }

    void administrationHasRoomAmongManyAbsentSubscribers() {
        Manager m(smallBudget + (1 << 20)); // for the subscriptions themselves
        Asker asker(m, "R");
        m.script("DEFINE QLOCAL(OTHER)");
        addAbsent(m, "a", numbered("S", 100));
        QVERIFY(publishAll(m, "a", 999) < 999);
        VERIFY_HAS(m.refusal, "no one queue holds much");
        int taken = 0;
        while (m.put("OTHER", "x") == 0) {
            ++taken;
        }
        QVERIFY(taken > 50);

        asker.ask("DISPLAY SUB(S0*) ALL");
        for (int count = 0; count < 10; ++count) {
            asker.ask("DISPLAY QMGR");
        }
        asker.ask("DELETE SUB(S0000)");
        takeTurns(m, 20);
        asker.read();
        QCOMPARE(asker.replies.size(), 12U);
        QCOMPARE(valuesOf(asker.replies[0], "SUB"), numbered("S", 100));
        QVERIFY(asker.replies.back().succeeded());
    }

    void theCauseOfAShortageIsRefusedFirstAndNamed() {
        Manager m(smallBudget + (5 << 20));
        m.script("DEFINE QLOCAL(OTHER) MAXDEPTH(99999)");
        addAbsent(m, "a", {"absent"});
        QVERIFY(publishAll(m, "a", 50'000) < 50'000);
        VERIFY_HAS(m.refusal, "subscription 'absent' holds the most");
        VERIFY_HAS(m.log, "memory is short, and messages are refused: subscription 'absent' holds the most");
        int taken = 0;
        while (m.put("OTHER", "x") == 0) {
            ++taken;
        }
        QVERIFY(taken > 1200);
        VERIFY_HAS(m.refusal, "subscription 'absent' holds the most");
        QCOMPARE(std::ranges::count(m.log, '\n'), 1);
        m.script("DELETE SUB('absent')");
        m.pass(10'000);
        QVERIFY(!m.core().env().memory.isShort());
        QCOMPARE(m.put("OTHER", "x"), 0);
    }
};

QTEST_APPLESS_MAIN(ListsTest)
#include "lists_test.moc"
