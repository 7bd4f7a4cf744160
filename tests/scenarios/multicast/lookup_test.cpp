#include "fixture.hpp"

#include <future>

#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

using namespace orchard;
using namespace orchard::test;

class LookupTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void aLookupThatHangsHoldsUpOnlyThoseWhoNeedIt() {
        // Nobody writes to this pipe, so a look-up that opens it as /etc/hosts never ends.
        const TemporaryFolder folder;
        const std::string hosts = folder.path("hosts");
        QCOMPARE(mkfifo(hosts.c_str(), 0600), 0);
        if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
            mount(hosts.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr) != 0) {
            QSKIP("this needs an /etc/hosts of its own, and no mount namespace can be made");
        }
        const auto unmount = qScopeGuard([] { umount2("/etc/hosts", MNT_DETACH); });
        Market market;
        {
            const Client client(market.connectionFactory());
            const jms::MessageConsumer nuts = client.subscribe("price/nuts");
            const jms::MessageProducer producer = client.publisher("price/nuts");
            const Client plain(with(market.connectionFactory(), {{"MULTICAST", "DISABLED"}}));
            const jms::MessageProducer bridged = plain.publisher("price/nuts");
            market.runMqsc("ALTER COMMINFO(MC) GRPADDR('prices.test')");
            const Client latecomer(market.connectionFactory());
            auto opening = std::async(std::launch::async, [&] { return latecomer.subscribe("price/fruit"); });
            // Also after a failed check, because the future's destructor waits for the call.
            std::optional release = qScopeGuard([&] { market.runMqsc("ALTER COMMINFO(MC) GRPADDR(239.0.0.2)"); });

            producer.send(jms::TextMessage{"at the former address"});
            QCOMPARE(next(nuts), "at the former address");
            const jms::MessageConsumer fish = plain.subscribe("price/fish");
            bridged.send(jms::TextMessage{"waits in the bridge"});
            plain.publish("price/fish", {"ordinary"});
            QCOMPARE(next(fish), "ordinary");
            QVERIFY(opening.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);

            release.reset();
            const jms::MessageConsumer fruit = opening.get();
            QCOMPARE(next(nuts), "waits in the bridge");
            client.publish("price/fruit", {"at the new address"});
            QCOMPARE(next(fruit), "at the new address");
        }
        QCOMPARE(market.stop().exitCode, 0);
    }
};

QTEST_GUILESS_MAIN(LookupTest)
#include "lookup_test.moc"
