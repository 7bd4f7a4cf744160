#include "shared.hpp"

#include <store/maintenance.hpp>

#include <QTest>

#include <random>

using namespace orchard;
using namespace orchard::faults;

/// What core::Store promises, on each kind of store.
class InterfaceTest : public QObject {
    Q_OBJECT

    TestStore::Opener opener() const { return name_.empty() ? TestStore::Opener() : inDatabase(server_->url(), name_); }
    store::CheckReport check(const TestStore& store) const {
        return name_.empty() ? store::checkStore(store.folder()) : store::checkDatabase(server_->url(), name_);
    }
    std::string countPartsOfBodies(const TestStore& store) const {
        return name_.empty() ? query(store.database(), "SELECT count(*) FROM chunks")
                             : server_->sql("SELECT count(*) FROM orchard_" + name_ + ".bodies");
    }

    std::optional<test::Postgres> server_;
    /// The queue manager of this test, if it is in the database. All of them share that.
    std::string name_;
    int count_ = 0;

private slots:
    void initTestCase_data() {
        QTest::addColumn<bool>("isInDatabase");
        QTest::newRow("SQLite") << false;
        QTest::newRow("PostgreSQL") << true;
    }
    void init() {
        QFETCH_GLOBAL(const bool, isInDatabase);
        name_ = isInDatabase ? "qm" + std::to_string(++count_) : "";
        if (isInDatabase && !server_) {
            SKIP_WITHOUT_POSTGRES();
            server_.emplace();
        }
    }

    void recordsAndEntriesComeBackWholeAndInOrder() {
        using namespace std::string_literals;
        TestStore store(opener());
        const core::StoredEntry full{2,  -5, (1LL << 48) - 1, 4,  5,  INT64_MAX, 7, INT64_MIN, 9,
                                     10, 11, "a\0\xFF"s,      12, -13};
        store->commit({core::StoredEntry{3, 1, 1}, core::StoredEntry{2, 7, 1}, core::StoredEntry{2, -5, 1},
                       core::StoredEntry{2, 8, 1}, core::Record{"q", "a\0b"s, "old"}, core::Record{"", "", ""},
                       core::Record{"q", "a", "gone"}});
        store->commit({full, core::change::EraseEntry{2, 8}, core::change::EraseEntry{9, 9},
                       core::Record{"q", "a\0b"s, "new\0"s}, core::change::EraseRecord{"q", "a"},
                       core::change::EraseRecord{"absent", ""}, core::change::EraseBody{77}});
        store.reopen();
        QCOMPARE(store.entries.size(), 3U);
        QVERIFY(fieldsOf(store.entries[0]) == fieldsOf(full));
        QCOMPARE(store.entries[1].sequence, 7);
        QCOMPARE(store.entries[2].queue, 3);
        QCOMPARE(store.records.size(), 2U);
        QCOMPARE(store.records[1].key + store.records[1].value, "a\0bnew\0"s);
    }

    void bodiesOfAnySizeComeBackAndLeaveNothingBehind_data() {
        QTest::addColumn<int>("size");
        for (const int size : {0, 1, 131072, 131073, 262143, 262144, 262145, 524288, 101 << 20}) {
            QTest::addRow("%d", size) << size;
        }
    }
    void bodiesOfAnySizeComeBackAndLeaveNothingBehind() {
        QFETCH(const int, size);
        const Ids ids = range(1, size > mebibyte ? 1 : 3);
        TestStore store(opener());
        sqlite3_memory_highwater(1);
        store->commit(putting(ids, size));
        QCOMPARE(store.survivors(), ids);
        store->commit(erasing(ids));
        QVERIFY(sqlite3_memory_highwater(0) < 6 * mebibyte);
        QVERIFY_THROWS_EXCEPTION(core::DamagedBody, store->readBody(1));
        store.tidyFully();
        QCOMPARE(countPartsOfBodies(store), "0");
    }

    void changesToBodiesApplyInOrder() {
        TestStore store(opener());
        std::map<core::BodyId, std::string> expected;
        std::mt19937 random(3);
        for (int round = 0; round < 150; ++round) {
            core::Batch batch;
            core::BodyId id = static_cast<core::BodyId>(random() % 600);
            for (int change = 0; change < 40; ++change) {
                id = std::max<core::BodyId>(1, id + static_cast<core::BodyId>(random() % 8) - 2);
                if (random() % 3 == 0) {
                    batch.emplace_back(core::change::EraseBody{id});
                    expected.erase(id);
                } else {
                    expected[id] = bodyOf(round * 100 + change, std::array{0, 9, 700, 5000}.at(random() % 4));
                    batch.emplace_back(core::change::WriteBody{id, std::make_shared<std::string>(expected[id])});
                }
            }
            store->commit(batch);
            if (round > 100) {
                store->tidy();
            }
        }
        QCOMPARE(check(store).bodies, std::ssize(expected));
        for (const auto& [id, body] : expected) {
            QVERIFY(*store->readBody(id) == body);
        }
        store.reopen();
        QCOMPARE(store.sweep().size(), expected.size()); // No entry names them.
        QCOMPARE(countPartsOfBodies(store), "0");
    }

    void aSweepErasesOnlyTheBodiesThatNoEntryNames() {
        TestStore store(opener());
        core::Batch batch = putting(range(1, 2500), 10);
        for (const core::BodyId id : exceptEveryHundredth(range(1, 2500))) {
            batch.emplace_back(core::change::EraseEntry{1, id});
        }
        store->commit(bypassingLog(batch));
        QCOMPARE(store->readLooseBodies(98, 3).ids, (std::vector<core::BodyId>{99, 101}));
        QCOMPARE(store->readLooseBodies(99, 1).reached, 100);
        QVERIFY(store.sweep() == exceptEveryHundredth(range(1, 2500)));
        QCOMPARE(store.survivors().size(), 25U);
        QCOMPARE(check(store).bodies, 25);
    }

    void aReleaseActsAtItsPlaceAmongTheChanges() {
        using core::change::EraseEntry, core::change::ReleaseBody;
        TestStore store(opener());
        store->commit(putting(range(1, 4)));
        store->commit({core::StoredEntry{.queue = 2, .sequence = 1, .body = 3}, EraseEntry{1, 4}});
        store->commit({EraseEntry{1, 1}, ReleaseBody{1}, ReleaseBody{2}, EraseEntry{1, 2}, EraseEntry{1, 3},
                       ReleaseBody{3}, ReleaseBody{4}, ReleaseBody{77}});
        store->commit({EraseEntry{2, 1}});
        store.reopen();
        QCOMPARE(store.sweep(), (Ids{2, 3}));
    }

    void readsSeeEveryCommitWhereverItIs() {
        TestStore store(opener());
        std::map<std::pair<core::QueueId, std::int64_t>, std::int64_t> expected;
        std::mt19937 random(4);
        const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
        const auto keyOf = [](std::int64_t sequence) { return std::to_string(100 + sequence); };
        for (std::int64_t round = 1; round <= 300; ++round) {
            core::Batch batch;
            for (int change = 0; change < 8; ++change) {
                const core::QueueId queue = 1 + below(3);
                const std::int64_t sequence = below(40);
                if (below(2) == 0) {
                    batch.emplace_back(core::change::EraseEntry{queue, sequence});
                    batch.emplace_back(core::change::EraseRecord{keyOf(queue), keyOf(sequence)});
                    expected.erase({queue, sequence});
                } else {
                    batch.emplace_back(core::StoredEntry{.queue = queue, .sequence = sequence, .rank = round});
                    batch.emplace_back(core::Record{keyOf(queue), keyOf(sequence), std::to_string(round)});
                    expected[{queue, sequence}] = round;
                }
            }
            if (round % 10 == 0) {
                batch.emplace_back(core::change::ReleaseBody{1}); // Settles all.
            }
            store->commit(batch);

            const core::EntryRange range{1 + below(3), below(30), below(60)};
            const std::size_t most = random() % 12;
            std::string wantedEntries, wantedRecords, entries, records;
            auto each = expected.lower_bound({range.queue, range.first});
            for (std::size_t n = 0; n < most && each != expected.end() && each->first.first == range.queue;
                 ++n, ++each) {
                const std::string line = keyOf(each->first.second) + "=" + std::to_string(each->second) + " ";
                wantedRecords += line;
                wantedEntries += each->first.second <= range.last ? line : "";
            }
            const core::StoredEntries found = store->readEntries(range, most);
            for (const core::StoredEntry& entry : found.entries) {
                entries += keyOf(entry.sequence) + "=" + std::to_string(entry.rank) + " ";
            }
            for (const core::Record& record : store->readRecords(keyOf(range.queue), keyOf(range.first), most)) {
                records += record.key + "=" + record.value + " ";
            }
            QCOMPARE(entries + found.damage, wantedEntries);
            QCOMPARE(records, wantedRecords);
        }
    }

    void aStartLearnsTheQueuesAndTheLastBody() {
        const TestStore store(opener());
        QCOMPARE(store->lastBody(), 0);
        QVERIFY(store->queuesWithEntries().empty());
        store->commit({core::StoredEntry{9, 1, 5}, core::StoredEntry{3, 1, 2}, core::StoredEntry{3, 2, 2}});
        QCOMPARE(store->queuesWithEntries(), (std::vector<core::QueueId>{3, 9}));
        QCOMPARE(store->lastBody(), 5);
        store->commit({core::change::WriteBody{8, std::make_shared<std::string>()}});
        QCOMPARE(store->lastBody(), 8);
    }

    void theCheckFindsAnEntryWithoutItsBody() {
        const TestStore store(opener());
        store->commit(putting(range(1, 3)));
        store->commit({core::change::EraseBody{2}});
        const store::CheckReport report = check(store);
        QCOMPARE(report.problemCount, 1);
        QVERIFY(mentions(report.problems.front(), "body 2, which is missing"));
    }

    void anyMixOfReleasesAndOtherChangesAppliesInOrder() {
        const TestStore store(opener());
        std::map<std::int64_t, core::BodyId> entries;
        Ids bodies;
        std::mt19937 random(5);
        for (int round = 0; round < 300; ++round) {
            core::Batch batch;
            for (int change = 0; change < 12; ++change) {
                const auto id = static_cast<core::BodyId>(1 + random() % 6);
                const auto sequence = static_cast<std::int64_t>(random() % 8);
                if (const auto kind = random() % 5; kind == 0) {
                    batch.emplace_back(core::change::WriteBody{id, std::make_shared<std::string>(bodyOf(id))});
                    bodies.insert(id);
                } else if (kind == 1) {
                    batch.emplace_back(core::StoredEntry{sequence % 2, sequence / 2, id});
                    entries[sequence] = id;
                } else if (kind == 2) {
                    batch.emplace_back(core::change::EraseEntry{sequence % 2, sequence / 2});
                    entries.erase(sequence);
                } else {
                    batch.emplace_back(core::change::ReleaseBody{id});
                    if (std::ranges::none_of(entries, [id](const auto& entry) { return entry.second == id; })) {
                        bodies.erase(id);
                    }
                }
            }
            store->commit(batch);
            core::BodyId id = 0;
            for (const core::SharedBytes& bytes : store->readBodies({1, 2, 3, 4, 5, 6})) {
                ++id;
                QCOMPARE(bytes ? *bytes : "", bodies.contains(id) ? bodyOf(id) : "");
            }
            QCOMPARE(id, 6);
        }
    }

    void recordsComeInOrderHoweverManyOrLongTheirKeys() {
        TestStore store(opener());
        std::mt19937 random(6);
        std::string stem(20000, ' ');
        std::ranges::generate(stem, [&] { return static_cast<char>(random()); });
        core::Batch batch;
        for (int number = 3499; number >= 1000; --number) {
            batch.emplace_back(
                core::Record{number < 3400 ? "a" : "b", (number < 3400 ? "" : stem) + std::to_string(number)});
        }
        store->commit(batch);
        store->commit({core::change::EraseRecord{"b", stem + "3451"}, core::Record{"b", stem + "3452", "new"}});
        store.reopen();
        QCOMPARE(store.records.size(), 2499U);
        QVERIFY(std::ranges::is_sorted(store.records, {}, [](const auto& each) { return each.kind + each.key; }));
        QCOMPARE(store->readRecords("a", "1100", SIZE_MAX).size(), 2300U);
        const std::vector<core::Record> found = store->readRecords("b", stem + "3450", 2);
        QCOMPARE(found.size(), 2U);
        QVERIFY(found[0].key == stem + "3450" && found[1].key == stem + "3452" && found[1].value == "new");
    }
};

QTEST_GUILESS_MAIN(InterfaceTest)
#include "interface_test.moc"
