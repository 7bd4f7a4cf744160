// The ledgers of lost sessions, on a store in memory and a made-up clock.

#include "../core/driven_core.hpp"

#include <orchard/ledgers.hpp>

#include <QTest>

using namespace orchard;
using server::Ledgers;

namespace {

constexpr core::Millis hour = 3'600'000;

class Site {
public:
    test::DrivenCore core{64 << 20};
    std::optional<Ledgers> ledgers{std::in_place, core.manager()};

    void sync() { core.await(core.manager().journal().latest()); }
    void crash() {
        ledgers.reset();
        core.crash();
        ledgers.emplace(core.manager());
    }
    std::unique_ptr<Ledgers::Open> open(const std::string& key) {
        auto opened = std::make_unique<Ledgers::Open>(*ledgers, key);
        core.read();
        return opened;
    }
    /// With enough turns for a sweep.
    void pass(core::Millis time) {
        core.pass(time);
        for (int turn = 0; turn < 20; ++turn) {
            core.read();
            sync();
            core.pass(10);
        }
    }
    std::size_t stored() { return core.storedRecords(core::record::ledger); }
};

} // namespace

class LedgersTest : public QObject {
    Q_OBJECT

private slots:
    void theOldestOfManyIsKeptOnDiskAlone() {
        Site site;
        site.open("oldest")->ledger()->count(wire::Reason::QFull);
        for (int number = 0; number < 20'000; ++number) {
            site.open(std::to_string(number));
        }
        site.pass(0);
        QVERIFY(Ledgers::Open(*site.ledgers, "oldest").ledger() == nullptr);
        site.crash();
        QVERIFY(site.core.manager().journal().takeRecovered(core::record::ledger).empty());
        const auto oldest = site.open("oldest");
        QCOMPARE(oldest->ledger()->failureOf(1), wire::Reason::QFull);
        QCOMPARE(oldest->ledger()->crashes, 0);
    }

    void aClientThatReturnsBeforeTheSyncFindsItsLatestCalls() {
        Site site;
        auto opened = site.open("a");
        site.sync();
        opened->ledger()->count(wire::Reason::None);
        QVERIFY_THROWS_EXCEPTION(core::Refusal, site.open("a"));
        opened.reset();
        site.core.pass(1000);
        QCOMPARE(site.open("a")->ledger()->calls, 1);
    }

    void aCrashIsCountedOnce() {
        Site site;
        auto opened = site.open("a");
        opened->ledger()->count(wire::Reason::None);
        opened->saveLater();
        site.sync();
        opened.reset();
        site.crash();
        site.pass(hour);
        QCOMPARE(site.open("a")->ledger()->crashes, 1);
        site.pass(0);
        QCOMPARE(site.open("a")->ledger()->crashes, 1);
        QCOMPARE(site.open("a")->ledger()->calls, 1);
    }

    void theyAreErasedInSlicesAfterADay() {
        Site site;
        const auto inUse = site.open("in use");
        for (int number = 0; number < 1000; ++number) {
            site.open(std::to_string(number));
        }
        site.pass(23 * hour);
        QCOMPARE(site.stored(), 1001U);
        site.core.pass(2 * hour);
        site.core.read();
        site.sync();
        QVERIFY(site.stored() > 500 && site.stored() < 1001);
        site.pass(0);
        QCOMPARE(site.stored(), 1U);
    }

    void oneThatIsUsedDuringASweepStays() {
        Site site;
        site.open("a");
        site.pass(23 * hour);
        auto opened = site.open("a");
        site.core.pass(2 * hour);
        opened.reset();
        site.core.read(); // The sweep finds it as it was a day ago.
        site.pass(0);
        QCOMPARE(site.stored(), 1U);
    }

    void thoseOfFormatOneAreHonouredAndExpire() {
        Site site;
        for (const int isComplete : {0, 1, 2}) {
            std::string value;
            wire::Writer writer(value, wire::ByteOrder::Little);
            writer.int32(isComplete);
            write(writer, wire::extension::Ledger{.origin = 7, .calls = 3});
            site.core.manager().journal().write(core::record::ledger, std::to_string(isComplete), value);
        }
        site.sync();
        site.crash();
        QCOMPARE(site.open("0")->ledger()->crashes, 1);
        site.pass(hour);
        QCOMPARE(site.open("1")->ledger()->origin, 7);
        QCOMPARE(site.open("1")->ledger()->crashes, 0);
        site.pass(22 * hour);
        QCOMPARE(site.stored(), 3U);
        site.pass(3 * hour);
        QCOMPARE(site.stored(), 0U);
    }
};

QTEST_GUILESS_MAIN(LedgersTest)
#include "ledgers_test.moc"
