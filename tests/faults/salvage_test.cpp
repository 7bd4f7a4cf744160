// What `orchard store salvage` recovers: from every page and many bits of a store, and through a real broker.

#include <core/storage/record_kind.hpp>
#include <core/storage/work_part.hpp>
#include <faults/broker.hpp>
#include <faults/test_store.hpp>
#include <store/maintenance.hpp>
#include <store/salvage.hpp>
#include <store/sqlite_store.hpp>
#include <support/checks.hpp>
#include <wire/bytes.hpp>

#include <filesystem>
#include <fstream>
#include <random>

using namespace orchard;
using namespace orchard::faults;
namespace fs = std::filesystem;

namespace {

using Files = std::map<std::string, std::string>;

constexpr std::size_t pageSize = 16384;
constexpr std::size_t walHeaderSize = 32;
constexpr std::size_t frameHeaderSize = 24;
constexpr std::size_t frameSize = frameHeaderSize + pageSize;
/// The first pages of every store.
enum Page : std::size_t {
    Schema,
    PointerMap,
    Records,
    Entries,
    Bodies,
    Chunks,
    SharedChunks,
    SparseChunks,
    Checkpoint,
    Index
};

void writeFiles(const std::string& folder, const Files& files) {
    fs::create_directories(folder);
    for (const auto& [name, bytes] : files) {
        std::ofstream(folder + "/" + name, std::ios::binary) << bytes;
    }
}

Files readFiles(const std::string& folder) {
    Files files;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
        files[file.path().filename()] = readFile(file.path());
    }
    return files;
}

Files zeroed(Files files, std::size_t page, const std::string& name = "store.db") {
    files.at(name).replace(page * pageSize, pageSize, pageSize, '\0');
    return files;
}

Files flipped(Files files, std::size_t offset, unsigned bit = 0, const std::string& name = "store.db") {
    char& byte = files.at(name).at(offset);
    byte = static_cast<char>(byte ^ (1 << bit));
    return files;
}

/// What a start finds after a salvage. Throws if the new folder fails its check, or has a message that was never put.
struct Salvaged {
    explicit Salvaged(const Files& files) {
        const test::TemporaryFolder root;
        writeFiles(root.path("old"), files);
        report = store::salvageStore(root.path("old"), root.path("new"));
        if (readFiles(root.path("old")) != files || readFiles(root.path("new")).size() != 1 ||
            store::checkStore(root.path("new")).problemCount != 0) {
            throw std::runtime_error("the old folder has changed, or the new one is not sound");
        }
        const auto opened = store::openStore(root.path("new"));
        opened->recover([&](const core::Record& record) {
            records += record.kind == "note" && record.value == bodyOf(std::stoll(record.key), 600);
            kinds.insert(record.kind);
        });
        for (const core::StoredEntry& entry : allEntries(*opened)) {
            if (*opened->readBody(entry.body) != bodyOf(entry.sequence, entry.size)) {
                throw std::runtime_error("message " + std::to_string(entry.sequence) + " has changed");
            }
            ids.insert(entry.sequence);
            redelivered += entry.backouts > 0;
        }
    }

    Ids lostOf(Ids expected) const {
        std::erase_if(expected, [&](core::BodyId id) { return ids.contains(id); });
        return expected;
    }

    store::SalvageReport report;
    Ids ids;
    std::size_t records = 0;
    std::size_t redelivered = 0;
    std::set<std::string> kinds;
};

/// Every table but one has interior pages, chunks overflow, and free pages hold messages that were consumed.
struct Sample {
    static constexpr std::size_t records = 40;

    Sample() {
        TestStore store;
        core::Batch notes;
        for (std::size_t key = 0; key < records; ++key) {
            notes.push_back(core::Record{"note", std::to_string(key), bodyOf(static_cast<core::BodyId>(key), 600)});
        }
        store->commit(notes);
        store->commit(bypassingLog(putting(range(1, 900), 100)));
        store->commit(bypassingLog(putting(range(901, 940), 2000)));
        store->commit(bypassingLog(putting({941}, 70000)));
        store->commit(bypassingLog(putting(range(942, 1700), 100)));
        store->commit(erasing(range(942, 1700)));
        store.close();
        files = store.files();
    }

    Files files;
    Ids ids = range(1, 941);
};

enum class Latest { InLog, InWal, InRecent };

/// After a crash, with 1 to 5 consumed and 6 to 60 kept. In format 1's `recent` they take four rows.
Files crashed(Latest latest) {
    TestStore store;
    core::Batch recent;
    const auto commit = [&](const core::Batch& batch) {
        if (latest == Latest::InRecent) {
            std::ranges::copy(batch, std::back_inserter(recent));
        } else {
            store->commit(latest == Latest::InWal ? bypassingLog(batch) : batch);
        }
    };
    for (core::BodyId id = 1; id <= 60; id += 5) {
        commit(putting(range(id, id + 4), 800));
        if (id == 31) {
            commit(erasing(range(1, 5)));
        }
    }
    if (latest == Latest::InWal) {
        commit({core::Record{"other", "last", ""}});
    } else if (latest == Latest::InRecent) {
        store.close();
        turnIntoFormat1(store.folder(), recent);
    }
    return store.files();
}

std::string at(std::size_t place) {
    return "at " + std::to_string(place);
}

/// A stopped broker's data, with 1 to 20 on ORDERS, 21 to 30 on BILLS and 31 to 35 for the subscription PRICES.
struct Site {
    Site() {
        broker.runMqsc(
            "DEFINE QLOCAL(ORDERS)\nDEFINE QLOCAL(BILLS)\nDEFINE SUB(PRICES) TOPICSTR('price') DESTCLAS(MANAGED)");
        sendNumbered(session(), jms::Queue("ORDERS"), 1, 20);
        sendNumbered(session(), jms::Queue("BILLS"), 21, 30);
        sendNumbered(session(), jms::Topic("price"), 31, 35);
        broker.stop();
        files = readFiles(broker.dataFolder());
    }

    jms::Session session() const {
        const jms::Connection connection = broker.connectionFactory().createConnection();
        connection.start();
        return connection.createSession(jms::SessionMode::Transacted);
    }
    void receive(const std::string& queue, std::int64_t first, std::int64_t last) const {
        const jms::Session reader = session();
        receiveNumbered(reader, reader.createConsumer(jms::Queue(queue)), first, last);
    }
    /// The files, with zeros in place of each copy of a text.
    Files without(const std::string& text) const {
        Files damaged = files;
        std::string& bytes = damaged.at("store.db");
        for (std::size_t place = 0; (place = bytes.find(text, place)) != std::string::npos;) {
            bytes.replace(place, text.size(), text.size(), '\0');
        }
        return damaged;
    }
    /// As a crash leaves a large transaction that has put the messages of BILLS.
    void turnBillsIntoWork(bool isCommitted) {
        core::WorkPart part;
        {
            const auto store = store::openStore(broker.dataFolder());
            const std::vector<core::StoredEntry> entries = allEntries(*store);
            part.puts.assign(entries.begin() + 20, entries.begin() + 30);
            std::string firstSequence;
            wire::Writer writer(firstSequence, wire::ByteOrder::Little);
            writer.int64(part.puts.front().queue);
            writer.int64(1);
            core::Batch batch{core::Record{"part of work", "7 0", part.encode()},
                              core::Record{"committing", isCommitted ? "7" : "70", firstSequence}};
            for (const core::StoredEntry& put : part.puts) {
                batch.emplace_back(core::change::EraseEntry{put.queue, put.sequence});
            }
            store->commit(batch);
        }
        files = readFiles(broker.dataFolder());
    }
    /// Leaves the broker running on the new folder.
    test::Outcome salvage(const Files& damaged) {
        const test::TemporaryFolder old;
        writeFiles(old.path(), damaged);
        fs::remove_all(broker.dataFolder());
        const test::Outcome outcome = test::runOrchard({"store", "salvage", old.path(), broker.dataFolder()});
        if (test::runOrchard({"store", "check", broker.dataFolder()}).exitCode != 0) {
            throw std::runtime_error("the new folder fails its check: " + outcome.describe());
        }
        broker.restart();
        return outcome;
    }

    test::BrokerProcess broker;
    Files files;
};

/// The word of a report that starts with `start`.
std::string wordIn(const std::string& report, const std::string& start) {
    const std::size_t place = report.find(start);
    return report.substr(place, report.find_first_of(" :\n", place) - place);
}

} // namespace

class SalvageTest : public QObject {
    Q_OBJECT

    const Sample sample_;

private slots:
    void anIntactStoreComesWhole() {
        const Salvaged salvaged(sample_.files);
        QVERIFY(salvaged.report.isWhole && salvaged.report.notes.empty());
        QVERIFY(salvaged.ids == sample_.ids);
        QCOMPARE(salvaged.records, Sample::records);
        QCOMPARE(salvaged.redelivered, 0U);
        for (const Latest latest : {Latest::InLog, Latest::InWal, Latest::InRecent}) {
            const Salvaged afterCrash(crashed(latest));
            QVERIFY(afterCrash.report.isWhole && afterCrash.ids == range(6, 60));
        }
    }

    void entriesThatHaveComeAndGoneAreNoDamage() {
        TestStore store;
        std::mt19937 random(1);
        store->commit(putting(range(1, 50), 10));
        for (int round = 0; round < 20; ++round) {
            core::Batch batch;
            for (int change = 0; change < 2000; ++change) {
                const auto sequence = static_cast<std::int64_t>(random() % 3000);
                batch.emplace_back(core::StoredEntry{
                    .queue = 99, .sequence = sequence, .body = 1, .envelope = std::string(random() % 12, 'x')});
                batch.emplace_back(core::change::EraseEntry{99, sequence + 1});
            }
            batch.emplace_back(core::Record{std::string(core::record::erasing.name), "99", ""});
            store->commit(batch);
        }
        store.close();
        const test::TemporaryFolder target;
        QVERIFY(store::salvageStore(store.folder(), target.path("new")).isWhole);
    }

    void aZeroedPageCostsOnlyWhatItHeld() {
        const std::string& database = sample_.files.at("store.db");
        std::size_t lostRows = 0;
        std::size_t lostRecords = 0;
        for (std::size_t page = 0; page < database.size() / pageSize; ++page) {
            const std::string content = database.substr(page * pageSize, pageSize);
            const Salvaged salvaged(zeroed(sample_.files, page));
            const Ids lost = salvaged.lostOf(sample_.ids);
            QVERIFY2(salvaged.ids.size() + lost.size() == sample_.ids.size(), at(page).c_str());
            QVERIFY2(!salvaged.report.isWhole || (lost.empty() && salvaged.records == Sample::records),
                     at(page).c_str());
            lostRecords += Sample::records - salvaged.records;
            if (page == Schema || page == PointerMap || page == Index || (page >= Bodies && page <= SparseChunks)) {
                QVERIFY2(salvaged.report.isWhole, at(page).c_str());
            } else if (mentions(content, "....")) {
                // A body that reaches into the page may have its mark in the one before.
                const auto isElsewhere = [&](core::BodyId id) {
                    return !mentions(content, "<" + std::to_string(id) + "@");
                };
                QVERIFY2(std::ranges::count_if(lost, isElsewhere) <= 2, at(page).c_str());
            } else {
                lostRows += lost.size();
            }
        }
        // Each record is in one page, and so are a message's entry and the place of its body.
        QCOMPARE(lostRecords, Sample::records);
        QCOMPARE(lostRows, 2 * sample_.ids.size());
    }

    void aStoreOfFormat1ComesWhole() {
        const test::TemporaryFolder folder;
        writeFiles(folder.path(), sample_.files);
        turnIntoFormat1(folder.path());
        const Salvaged salvaged(readFiles(folder.path()));
        QVERIFY(salvaged.report.isWhole && salvaged.ids == sample_.ids);
    }

    void summariesOfEntriesAreDroppedAndTheirDamageIsNoLoss() {
        TestStore store;
        core::Batch batch = putting(range(1, 3));
        for (core::BodyId key = 100; key < 200; ++key) {
            batch.push_back(core::Record{"page", std::to_string(key), bodyOf(key, 600)});
        }
        store->commit(batch);
        store.close();
        const Files files = store.files();
        Files garbled = files;
        garbled.at("store.db").replace(files.at("store.db").rfind("page150"), 20, 20, 'x');
        for (const Files& each : {files, garbled, zeroed(files, files.at("store.db").rfind("page150") / pageSize)}) {
            const Salvaged salvaged(each);
            QVERIFY(salvaged.report.isWhole && salvaged.ids == range(1, 3) && salvaged.kinds.empty());
        }
    }

    void aMissingLastPageCostsOnlyWhatItHeld() {
        TestStore store;
        store->commit(putting(range(1, 100)));
        store.close();
        for (const std::size_t missing : {pageSize, pageSize / 2}) {
            Files files = store.files();
            files.at("store.db").resize(files.at("store.db").size() - missing);
            const Salvaged salvaged(files);
            QVERIFY(!salvaged.report.isWhole);
            QVERIFY(salvaged.ids.size() >= 91 && salvaged.ids.size() < 100);
            QCOMPARE(salvaged.report.queues.at(0).lost, 100 - std::ssize(salvaged.ids));
        }
    }

    void aFlippedBitCostsOneMessageAtMost() {
        const std::string& database = sample_.files.at("store.db");
        std::mt19937 random(1);
        for (std::int64_t round = setting("ORCHARD_FAULT_ROUNDS", 30); round > 0; --round) {
            // The structure is at the two ends of a page.
            const std::size_t page = random() % (database.size() / pageSize);
            const std::size_t places[] = {random() % 24, pageSize - 1 - random() % 64, random() % pageSize};
            const std::size_t offset = page * pageSize + places[random() % 3];
            const Salvaged salvaged(flipped(sample_.files, offset, random() % 8));
            const std::size_t lost = salvaged.lostOf(sample_.ids).size();
            QVERIFY2(salvaged.ids.size() + lost == sample_.ids.size(), at(offset).c_str());
            QVERIFY2(lost + Sample::records - salvaged.records <= (salvaged.report.isWhole ? 0U : 1U),
                     at(offset).c_str());
        }
    }

    void aDamagedRowOfBodiesNeverGivesAnotherMessage() {
        TestStore store;
        store->commit(putting(range(1, 40)));
        store.close();
        const Files files = store.files();
        const std::string& database = files.at("store.db");
        // A row starts with its size, its id, and the size and types of its header.
        for (const auto& [id, byte, bit] : {std::array<std::size_t, 3>{4, 1, 0}, {5, 1, 0}, {5, 2, 6}, {5, 4, 6}}) {
            const auto* pointer = reinterpret_cast<const unsigned char*>(&database[Bodies * pageSize + 6 + 2 * id]);
            const Salvaged salvaged(flipped(files, Bodies * pageSize + pointer[0] * 256U + pointer[1] + byte, bit));
            QVERIFY(salvaged.lostOf(range(1, 40)) == Ids{static_cast<core::BodyId>(id)});
        }
    }

    void aDamagedPointerToARowOfBodiesCostsOnlyThatMessage() {
        TestStore store;
        store->commit(putting(range(1, 300), 300));
        store.close();
        for (unsigned bit = 0; bit < 5; ++bit) {
            const Salvaged salvaged(flipped(store.files(), Bodies * pageSize + 7 + 2 * std::size_t{280}, bit));
            QVERIFY(salvaged.lostOf(range(1, 300)) == Ids{280});
        }
    }

    void aFlippedBitInTheLatestCommitsOfFormat1CostsNothing() {
        const Files files = crashed(Latest::InRecent);
        const std::size_t first = files.at("store.db").rfind("<1@0>");
        // The first body follows the row's count, its checksum, and the change's tag, id and length.
        for (const std::size_t offset :
             {first - 21, first - 17, first - 13, first - 1, files.at("store.db").rfind("<30@0>")}) {
            const Salvaged salvaged(flipped(files, offset, 3));
            QVERIFY2(salvaged.report.isWhole && salvaged.ids == range(6, 60), at(offset).c_str());
        }
    }

    void aLostErasureBringsMessagesBackAsRedelivered() {
        const Files files = crashed(Latest::InRecent);
        const Salvaged salvaged(zeroed(files, files.at("store.db").rfind("<35@0>") / pageSize));
        QVERIFY(!salvaged.report.isWhole);
        QVERIFY(salvaged.lostOf(range(1, 17)).empty() && salvaged.lostOf(range(38, 60)).empty());
        QCOMPARE(salvaged.redelivered, salvaged.ids.size());
        QVERIFY(mentions(salvaged.report.notes.back(), "redelivered"));
    }

    void commitsThatWereSettledAreNotAppliedAgain() {
        TestStore store;
        for (core::BodyId id = 1; id <= 30; ++id) {
            store->commit(putting({id}));
        }
        store.reopen();
        store->commit(erasing(range(15, 20)));
        store.close();
        QCOMPARE(Salvaged(zeroed(store.files(), Checkpoint)).ids.size(), 24U);
        // Format 1 leaves them in the rows after the first.
        turnIntoFormat1(store.folder(), putting(range(1, 30)));
        const Files files = store.files();
        const std::size_t firstRow = files.at("store.db").rfind(std::string("\x08\0\0<1@0>", 8)) / pageSize;
        const Ids ids = Salvaged(zeroed(files, firstRow)).ids;
        QVERIFY(ids.size() == 24 && !ids.contains(18));
    }

    void aFlippedBitInTheLogCostsNothing() {
        const Files files = crashed(Latest::InLog);
        for (const char* mark : {"<1@0>", "<26@0>", "<56@0>"}) {
            // A frame's header has 32 bytes. The change's tag, id and length follow it, and then the body.
            const std::size_t frame = files.at("store.log").find(mark) - 13 - 32;
            for (const std::size_t field : {0, 8, 16, 20, 23, 24, 28, 32, 2000}) {
                const Salvaged salvaged(flipped(files, frame + field, 7, "store.log"));
                QVERIFY2(salvaged.report.isWhole && salvaged.ids == range(6, 60), at(frame + field).c_str());
            }
        }
    }

    void commitsBeyondZerosInTheLogAreKept() {
        const Files files = crashed(Latest::InLog);
        for (std::size_t offset = 0; offset < files.at("store.log").find("<60@0>"); offset += 4096) {
            Files damaged = files;
            damaged.at("store.log").replace(offset, 4096, 4096, '\0');
            const Salvaged salvaged(damaged);
            QVERIFY2(!salvaged.report.isWhole && salvaged.lostOf(range(6, 60)).size() <= 10, at(offset).c_str());
            QCOMPARE(salvaged.redelivered, salvaged.ids.size());
        }
    }

    void damageToALongCommitInTheLogCostsOneFrame() {
        TestStore store;
        store->commit(putting({1}));
        const std::string countBefore = store.files().at("store.log-synced");
        store->commit(putting(range(2, 200)));
        Files files = store.files();
        files.at("store.log").replace(files.at("store.log").find("<100@0>"), 7, 7, '\0');
        const Salvaged synced(files);
        QVERIFY(!synced.report.isWhole && !synced.ids.contains(100) && synced.ids.size() >= 191);
        files.at("store.log-synced") = countBefore;
        const Salvaged cutShort(files);
        QVERIFY(cutShort.report.isWhole && cutShort.ids == Ids{1});
    }

    void withoutItsCheckpointTheLogOnlyAdds() {
        const Salvaged unsettled(zeroed(crashed(Latest::InLog), Checkpoint));
        QVERIFY(!unsettled.report.isWhole && unsettled.ids == range(6, 60));

        TestStore store;
        store->commit(putting(range(1, 30)));
        store->commit(bypassingLog());
        store->commit(bypassingLog(erasing(range(15, 20))));
        store::backUpStore(store.folder(), store.beside("copy"));
        const Files files{{"store.db", readFile(store.beside("copy/store.db"))}, {"store.log", readFile(store.log())}};
        QCOMPARE(Salvaged(files).ids.size(), 24U);
        QCOMPARE(Salvaged(zeroed(files, Checkpoint)).ids.size(), 24U);
    }

    void aLogThatIsAheadOfItsDatabaseIsKept() {
        TestStore store;
        store->commit(putting({1}));
        store->commit(bypassingLog());
        store->commit(putting({2}));
        const Salvaged salvaged({{"store.db", readFile(store.database())}, {"store.log", readFile(store.log())}});
        QVERIFY(!salvaged.report.isWhole && salvaged.ids == Ids{2});
    }

    void aFlippedBitInTheWalCostsNothing() {
        const Files files = crashed(Latest::InWal);
        const std::size_t frames = files.at("store.db-wal").size() / frameSize;
        std::vector<std::size_t> offsets{3, 17, 25};
        for (const std::size_t frame : {std::size_t{0}, frames / 2, frames - 1}) {
            for (const std::size_t field : {3, 7, 9, 17, 2000}) {
                offsets.push_back(walHeaderSize + frame * frameSize + field);
            }
        }
        for (const std::size_t offset : offsets) {
            const Salvaged salvaged(flipped(files, offset, 0, "store.db-wal"));
            QVERIFY2(salvaged.report.isWhole && salvaged.ids == range(6, 60), at(offset).c_str());
        }
    }

    void commitsBeyondZerosInTheWalAreKept() {
        const Files files = crashed(Latest::InWal);
        // The last messages come with the one page of entries that no later commit replaces.
        const std::size_t blocks = files.at("store.db-wal").size() / pageSize, lastMessages = blocks - 10;
        for (std::size_t block = 0; block < blocks; ++block) {
            const Salvaged salvaged(zeroed(files, block, "store.db-wal"));
            const std::size_t lost = salvaged.lostOf(range(6, 60)).size();
            QVERIFY2(salvaged.report.isWhole ? salvaged.ids == range(6, 60) : lost <= 40 || block >= lastMessages,
                     at(block).c_str());
            QVERIFY2(block > 2 || lost == 0, at(block).c_str());
        }
    }

    void aCommitThatWasCutShortIsLeftOut() {
        TestStore store;
        store->commit(bypassingLog(putting({1})));
        const std::string index = store.files().at("store.db-shm");
        const std::size_t end = store.files().at("store.db-wal").size();
        store->commit(bypassingLog(putting(range(2, 100))));
        Files files = store.files();
        files.at("store.db-shm") = index;
        const Salvaged salvaged(flipped(files, end + 2 * frameSize + 100, 0, "store.db-wal"));
        QVERIFY(salvaged.report.isWhole && salvaged.ids == Ids{1});
    }

    void whatMustNotBeSalvagedIsRefused() {
        TestStore store;
        const auto salvage = [&](const std::string& target) {
            return test::runOrchard({"store", "salvage", store.folder(), target});
        };
        VERIFY_REFUSED(salvage(store.beside("new")), 1, "in use by process");
        store.close();
        const Files files = store.files();
        VERIFY_REFUSED(salvage(store.beside("data")), 1, "not an empty folder");
        VERIFY_REFUSED(salvage(store.folder() + "/new"), 1, "must not change");
        QVERIFY(store.files() == files);
        writeFiles(store.folder(), flipped(files, 63, 0));
        VERIFY_REFUSED(salvage(store.beside("new")), 1, "newer Orchard");
        writeFiles(store.folder(), {{"store.db", bodyOf(1, 200000)}});
        VERIFY_REFUSED(salvage(store.beside("new")), 1, "not an Orchard store");
        QVERIFY(fs::is_empty(store.beside("new")));
    }

    void aRefusedStartNamesTheCommand() {
        const std::size_t column = sample_.files.at("store.db").find("first_body");
        // A start reads only the ends of a queue. The first entry's numbers are 1, so its size follows its header.
        const std::size_t entry = sample_.files.at("store.db").rfind("\x09\x09\x09\x01\x08") + 15;
        for (const Files& files :
             {zeroed(sample_.files, Schema), zeroed(sample_.files, Records), zeroed(sample_.files, Checkpoint),
              flipped(sample_.files, column), flipped(sample_.files, entry),
              flipped(crashed(Latest::InWal), 100, 0, "store.db-wal"),
              flipped(crashed(Latest::InLog), 100, 0, "store.log")}) {
            const test::TemporaryFolder folder;
            writeFiles(folder.path(), files);
            VERIFY_REFUSED(test::runOrchard({"serve", "--port", "0", "--data", folder.path()}), 1,
                           "orchard store salvage " + folder.path() + " ");
        }
    }

    void aDamagedBodyIsCountedAgainstItsQueue() {
        Site site;
        const test::Outcome outcome = site.salvage(site.without("<21@500>"));
        VERIFY_EXIT(outcome, 3);
        VERIFY_CONTAINS(outcome.out, "queue BILLS: 9 kept, 1 lost");
        VERIFY_CONTAINS(outcome.out, "of subscription 'PRICES': 5 kept\n");
        site.receive("ORDERS", 1, 20);
        site.receive("BILLS", 22, 30);
    }

    void aFlippedBitInADefinitionIsMended() {
        Site site;
        const test::Outcome outcome =
            site.salvage(flipped(site.files, site.files.at("store.db").find("1/ORDERS", Records * pageSize) + 3));
        VERIFY_EXIT(outcome, 0);
        site.receive("ORDERS", 1, 20);
    }

    void messagesOutliveTheirQueuesDefinition() {
        Site site;
        const test::Outcome outcome = site.salvage(site.without("1/ORDERS"));
        VERIFY_EXIT(outcome, 3);
        VERIFY_CONTAINS(outcome.out, "object 'ORDERS'");
        site.broker.restart();
        site.receive(wordIn(outcome.out, "SALVAGED."), 1, 20);
        site.receive("BILLS", 21, 30);
    }

    void clearedMessagesNeitherComeBackNorHideLostOnes() {
        Site site;
        // As a crash leaves a cleared queue that shared message 21 with BILLS, whose own entry is then damaged.
        constexpr std::int64_t mark = 0x1122334455667788;
        {
            const auto store = store::openStore(site.broker.dataFolder());
            core::StoredEntry own = allEntries(*store).at(20);
            core::StoredEntry cleared = own;
            cleared.queue = 9999;
            own.groupKey = mark;
            store->commit({own, cleared, core::Record{"erasing", "9999", ""}});
        }
        site.files = readFiles(site.broker.dataFolder());
        QCOMPARE(store::checkStore(site.broker.dataFolder()).entries, 35);
        const std::size_t entry =
            site.files.at("store.db").find("\x11\x22\x33\x44\x55\x66\x77\x88", Entries * pageSize);
        const test::Outcome outcome = site.salvage(flipped(site.without("1/ORDERS"), entry));
        QVERIFY2(outcome.out.find("9999") == std::string::npos, outcome.out.c_str());
        site.receive("SALVAGED.UNKNOWN", 21, 21);
    }

    void committedWorkKeepsItsMessages() {
        Site site;
        site.turnBillsIntoWork(true);
        const test::Outcome outcome = site.salvage(zeroed(site.without("<21@500>"), Entries));
        VERIFY_CONTAINS(outcome.out, "queue BILLS: 9 kept, 1 lost");
        VERIFY_CONTAINS(outcome.out, "queue SALVAGED.UNKNOWN: 25 kept");
        site.receive("BILLS", 22, 30);
    }

    void workThatWasNeverCommittedIsDropped() {
        Site site;
        site.turnBillsIntoWork(false);
        const test::Outcome outcome = site.salvage(site.files);
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "salvaged 25 queued messages");
    }

    void messagesOutliveTheRecordsOfTheirWork() {
        for (const char* kind : {"part of work", "committing"}) {
            Site site;
            site.turnBillsIntoWork(true);
            VERIFY_EXIT(site.salvage(site.without(kind)), 3);
            site.receive("SALVAGED.UNKNOWN", 21, 30);
        }
    }

    void aSubscriptionOutlivesItsQueuesDefinition() {
        Site site;
        const test::Outcome outcome = site.salvage(site.without("1/SYSTEM.MANAGED.DURABLE"));
        sendNumbered(site.session(), jms::Topic("price"), 36, 37);
        site.receive(wordIn(outcome.out, "SALVAGED."), 31, 35);
        site.receive(wordIn(outcome.out.substr(outcome.out.find("is lost, and")), "SYSTEM.MANAGED."), 36, 37);
    }

    void messagesOutliveTheirSubscription() {
        Site site;
        const test::Outcome outcome = site.salvage(site.without("PRICES"));
        const std::string queue = wordIn(outcome.out, "SYSTEM.MANAGED.");
        VERIFY_CONTAINS(outcome.out, "the subscription of queue " + queue + " is lost");
        site.receive(queue, 31, 35);
    }

    void messagesOutliveTheirEntries() {
        Site site;
        const test::Outcome outcome = site.salvage(zeroed(site.files, Entries));
        VERIFY_EXIT(outcome, 3);
        VERIFY_CONTAINS(outcome.out, "queue ORDERS: 0 kept; may have lost");
        site.receive("SALVAGED.UNKNOWN", 1, 35);
    }

    void messagesOutliveAllDefinitions() {
        Site site;
        const test::Outcome outcome = site.salvage(site.without("object"));
        VERIFY_CONTAINS(outcome.out, "authentication is off");
        site.receive(wordIn(outcome.out, "SALVAGED."), 1, 20);
    }
};

QTEST_GUILESS_MAIN(SalvageTest)
#include "salvage_test.moc"
