// Publish commands for more subscriptions than one turn serves.
#include "fixture.hpp"

#include <QTest>

using namespace orchard;
using namespace orchard::test;

namespace {

constexpr int many = core::Router::mostCopies + 100;

/// The subscriptions of `t` share REST, but for the last, which has S1. S2 gets `u`.
struct Site : Queued {
    Site() {
        change("DEFINE QLOCAL(REST) MAXDEPTH(999999)\nALTER QMGR DEADQ('') PSRTYCNT(0)");
        for (int number = 0; number < many; ++number) {
            subscribe(std::to_string(number), "t", "REST");
        }
        subscribe("LAST", "t", "S1");
        subscribe("U", "u", "S2");
        header.persistence = wire::persistence::yes;
    }

    void subscribe(const std::string& name, const std::string& topic, const std::string& queue) {
        core().subscriptionCommands().define(
            {.isSystem = true},
            {core::ObjectKind::Subscription, name, {{core::Attr::TOPICSTR, topic}, {core::Attr::DEST, queue}}}, false);
    }
    void order(const std::string& items, const std::string& body) { leave(stream, withFolders({psc(items)}, body)); }
    void turnUntil(const std::function<bool()>& condition) {
        for (int turns = 0; !condition(); ++turns) {
            if (turns == 500) {
                throw std::runtime_error("it does not end");
            }
            const int before = depth("REST");
            turn();
            sync();
            mostInATurn = std::max(mostInATurn, depth("REST") - before);
        }
    }
    void awaitCommands() {
        turnUntil([this] { return depth(stream) == 0; });
    }

    int mostInATurn = 0;
};

} // namespace

class WideTest : public QObject {
    Q_OBJECT

private slots:
    void theyKeepTheirOrderAndAreAllOrNone() {
        Site m;
        m.order("Publish;Topic=t;PubOpt=RetainPub", "a");
        m.turnUntil([&] { return m.depth("REST") > 0; });
        // It is too late for a copy, and too early to find the publication retained.
        m.subscribe("LATE", "t", "DLQ");
        m.order("Publish;Topic=u;Topic=t", "b");
        m.order("Publish;Topic=u", "c");
        m.awaitCommands();
        QCOMPARE(m.replies(), "ok, ok, ok");
        QCOMPARE(m.heard("S1") + ", " + m.heard("DLQ") + ", " + m.heard("S2"), "a b, a b, b c");

        m.change("ALTER QLOCAL(S2) PUT(DISABLED)");
        m.order("Publish;Topic=t;Topic=u", "d");
        m.awaitCommands();
        m.turnUntil([&] { return m.depth("REST") == 2 * many && m.depth("S1") == 0; });
        QCOMPARE(m.replies(), "error 2502");
        QVERIFY(m.mostInATurn < many * 4 / 5);
    }

    void oneThatIsInterruptedIsCarriedOutOnce() {
        Site m;
        m.order("Publish;Topic=t", "a");
        m.turnUntil([&] { return m.depth("REST") > 0; });
        m.change("ALTER QMGR DESCR('The readers are made anew')");
        m.turnUntil([&] { return m.depth("S1") > 0; });
        m.restart();
        m.awaitCommands();
        QCOMPARE(m.replies(), "ok");
        QCOMPARE(m.depth("REST"), many);
        QCOMPARE(m.heard("S1"), "a");
    }
};

QTEST_GUILESS_MAIN(WideTest)
#include "wide_test.moc"
