#include <faults/test_store.hpp>

#include <api/text.hpp>
#include <wire/bytes.hpp>

#include <cstring>
#include <filesystem>
#include <fstream>

#include <sqlite3.h>
#include <zlib.h>

namespace orchard::faults {

namespace fs = std::filesystem;

namespace {

std::string asFormat1Stores(const core::Batch& batch) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    const auto write = [&](char tag, std::initializer_list<std::int64_t> numbers) {
        writer.fill(1, tag);
        std::ranges::for_each(numbers, [&](std::int64_t number) { writer.int64(number); });
    };
    for (const core::Change& change : batch) {
        if (const auto* body = std::get_if<core::change::WriteBody>(&change)) {
            write(1, {body->id});
            writer.counted(*body->bytes);
        } else if (const auto* erased = std::get_if<core::change::EraseBody>(&change)) {
            write(2, {erased->id});
        } else if (const auto* entry = std::get_if<core::StoredEntry>(&change)) {
            write(3, {entry->queue, entry->sequence, entry->body, entry->size, 0, 0, 0, 0, 0, 0, 0});
            writer.counted(entry->envelope);
        } else {
            const auto& [queue, sequence] = std::get<core::change::EraseEntry>(change);
            write(4, {queue, sequence});
        }
    }
    return bytes;
}

std::string sqlToFillRecent(std::string_view bytes) {
    constexpr std::size_t capacity = 16384 - 64 - 8;
    std::string sql;
    for (std::size_t number = 0; number * capacity <= bytes.size(); ++number) {
        const std::string_view part = bytes.substr(number * capacity, capacity);
        const std::string checked = "row " + std::to_string(number) + std::string(part);
        std::string row;
        wire::Writer writer(row, wire::ByteOrder::Little);
        writer.int32(static_cast<std::int32_t>(part.size()));
        writer.int32(
            static_cast<std::int32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size())));
        writer.bytes(part);
        writer.fill(capacity - part.size());
        sql += "INSERT INTO recent VALUES(" + std::to_string(number) + ", x'" + api::toHex(row) + "');";
    }
    return sql;
}

} // namespace

std::string bodyOf(core::BodyId id, std::int64_t size) {
    std::string body(static_cast<std::size_t>(size), '.');
    for (std::size_t offset = 0; offset < body.size(); offset += 500) {
        const std::string mark = "<" + std::to_string(id) + "@" + std::to_string(offset) + ">";
        std::memcpy(body.data() + offset, mark.data(), std::min(mark.size(), body.size() - offset));
    }
    return body;
}

Ids range(core::BodyId first, core::BodyId last) {
    Ids ids;
    for (core::BodyId id = first; id <= last; ++id) {
        ids.insert(ids.end(), id);
    }
    return ids;
}

core::Batch putting(const Ids& ids, std::int64_t size) {
    core::Batch batch;
    for (const core::BodyId id : ids) {
        batch.emplace_back(core::change::WriteBody{id, std::make_shared<const std::string>(bodyOf(id, size))});
        batch.emplace_back(core::StoredEntry{.queue = 1, .sequence = id, .body = id, .size = size});
    }
    return batch;
}

core::Batch erasing(const Ids& ids) {
    core::Batch batch;
    for (const core::BodyId id : ids) {
        batch.emplace_back(core::change::EraseEntry{1, id});
        batch.emplace_back(core::change::EraseBody{id});
    }
    return batch;
}

core::Batch bypassingLog(core::Batch batch) {
    batch.emplace_back(core::change::ReleaseBody{core::BodyId{1} << 47});
    return batch;
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const core::StoreError& error) {
        return error.what();
    }
    return {};
}

std::string readFile(const std::string& path) {
    std::string bytes(fs::file_size(path), '\0');
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

void flipBit(const std::string& path, std::size_t offset) {
    const auto flipped = static_cast<char>(readFile(path).at(offset) ^ 1);
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(std::streamoff(offset)).put(flipped);
}

std::vector<core::StoredEntry> allEntries(core::Store& store) {
    std::vector<core::StoredEntry> entries;
    for (const core::QueueId queue : store.queuesWithEntries()) {
        core::StoredEntries found = store.readEntries({queue, INT64_MIN}, SIZE_MAX);
        if (!found.damage.empty()) {
            throw core::StoreError(found.damage);
        }
        std::ranges::move(found.entries, std::back_inserter(entries));
    }
    return entries;
}

void turnIntoFormat1(const std::string& folder, const core::Batch& recent) {
    const std::string sql = "BEGIN; DROP INDEX entries_by_body; ALTER TABLE entries DROP COLUMN message_key;"
                            "CREATE INDEX sparse_chunks ON shared_chunks(id) WHERE live * 2 < size;"
                            "DROP INDEX chunks_to_evacuate; ALTER TABLE entries DROP COLUMN rank;"
                            "CREATE TABLE recent(id INTEGER PRIMARY KEY, bytes BLOB); DROP TABLE checkpoint;" +
                            sqlToFillRecent(asFormat1Stores(recent)) + "PRAGMA user_version = 1; COMMIT";
    sqlite3* database = nullptr;
    sqlite3_open((folder + "/store.db").c_str(), &database);
    const int result = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
    sqlite3_close(database);
    if (result != SQLITE_OK) {
        throw std::runtime_error(sqlite3_errstr(result));
    }
}

int formatOf(const std::string& folder) {
    return readFile(folder + "/store.db").at(63);
}

void TestStore::reopen() {
    close();
    records.clear();
    entries.clear();
    store_ = opener_ ? opener_() : store::openStore(folder());
    store_->recover([&](core::Record record) { records.push_back(std::move(record)); });
    entries = allEntries(*store_);
}

Ids TestStore::survivors() {
    reopen();
    Ids ids;
    for (const core::StoredEntry& entry : entries) {
        if (*store_->readBody(entry.body) != bodyOf(entry.body, entry.size)) {
            throw core::StoreError("body " + std::to_string(entry.body) + " came back changed");
        }
        ids.insert(entry.body);
    }
    return ids;
}

void TestStore::tidyFully() const {
    while (store_->tidy()) {
    }
}

Ids TestStore::sweep() const {
    Ids ids;
    for (core::LooseBodies loose; (loose = store_->readLooseBodies(loose.reached, 256)).reached != 0;) {
        core::Batch batch;
        for (const core::BodyId id : loose.ids) {
            batch.emplace_back(core::change::ReleaseBody{id});
            ids.insert(id);
        }
        store_->commit(batch);
    }
    return ids;
}

std::map<std::string, std::string> TestStore::files() const {
    std::map<std::string, std::string> contents;
    for (const fs::directory_entry& file : fs::directory_iterator(folder())) {
        contents[file.path().filename()] = readFile(file.path());
    }
    return contents;
}

std::int64_t TestStore::bytesOnDisk() const {
    std::uintmax_t total = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder())) {
        total += file.file_size();
    }
    return static_cast<std::int64_t>(total);
}

} // namespace orchard::faults
