#include "driven_core.hpp"

#include <QTest>

using namespace orchard;

class HandlesTest : public QObject {
    Q_OBJECT

private slots:
    void openHandlesCountInTheBudget() {
        constexpr std::size_t budget = 64 << 20;
        test::DrivenCore driven{budget};
        driven.defineQueue("Q");
        core::Definition manager = driven.manager().objects().queueManager();
        manager.set(core::Attr::MAXHANDS, "999999");
        driven.manager().objectCommands().define({.isSystem = true}, manager, true);
        wire::ObjectName queue;
        queue.descriptor.name = "Q";

        std::unique_ptr<core::Session> hog = driven.connect();
        std::string refusal;
        try {
            while (hog->handles().size() * sizeof(core::Consumer) < budget) {
                hog->open(queue, wire::openOption::inputShared);
            }
        } catch (const core::Refusal& refused) {
            refusal = refused.what();
        }
        QVERIFY2(refusal.find("no room for more open handles") != std::string::npos, refusal.c_str());
        QVERIFY(hog->handles().size() > 1000);
        QVERIFY(driven.connect()->open(queue, wire::openOption::inputShared).handle.consumer);
        hog.reset();
        QCOMPARE(driven.manager().sessionServices().handleMemory.bytes(), 0);
    }
};

QTEST_GUILESS_MAIN(HandlesTest)
#include "handles_test.moc"
