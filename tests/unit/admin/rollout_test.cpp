// A rolling change back to an earlier selector, which takes a minute of the queue manager's time.
#include "manager.hpp"

#include <QTest>

using namespace orchard;

class RolloutTest : public QObject {
    Q_OBJECT

    std::optional<test::Manager> m;

    core::Session& startClone(const char* selector) {
        core::Session& session = m->connect();
        session.identify({"key", "c"});
        session.subscribe({.wanted = {core::ObjectKind::Subscription,
                                      "S",
                                      {{Attr::TOPICSTR, "t"}, {Attr::DESTCLAS, "MANAGED"}, {Attr::SELECTOR, selector}}},
                           .mayCreate = true,
                           .mayResume = true,
                           .mayAlter = true,
                           .terms = {{.sharing = core::Sharing::Cloned, .change = wire::extension::Change::Update}}});
        return session;
    }
    std::string selector() { return m->column("DISPLAY SUB(S) SELECTOR", "SELECTOR"); }

private slots:
    void init() {
        m.emplace();
        startClone("n = 1").end(core::Ending::Orderly);
    }

    void oldClonesHaveTheirWayAMinuteAfterTheLastNewOneLeft() {
        core::Session& young = startClone("n = 2");
        startClone("n = 1");
        m->pass(120'000);
        young.end(core::Ending::Orderly);
        m->pass(59'000);
        QCOMPARE(selector(), "n = 2");
        m->pass(2'000);
        QCOMPARE(selector(), "n = 1");
    }

    void theSameHoldsForThoseThatOutlastACanary() {
        startClone("n = 1");
        startClone("n = 2").end(core::Ending::Lost);
        m->pass(59'000);
        QCOMPARE(selector(), "n = 2");
        m->pass(2'000);
        QCOMPARE(selector(), "n = 1");
    }

    void aNewCloneThatOnlyRestartsKeepsTheChange() {
        core::Session& young = startClone("n = 2");
        startClone("n = 1");
        young.end(core::Ending::Lost);
        m->pass(10'000);
        startClone("n = 2");
        m->pass(120'000);
        QCOMPARE(selector(), "n = 2");
    }
};

QTEST_GUILESS_MAIN(RolloutTest)
#include "rollout_test.moc"
