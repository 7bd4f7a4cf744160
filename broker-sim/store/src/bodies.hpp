#pragma once

#include "sqlite.hpp"

#include <map>

/// Bodies are kept in chunks. A large one takes several in a row; the small ones of a commit share one, because
/// SQLite frees a big row without writing it to the log again, which it does for a page of small rows.
/// The table `bodies` only says where each is, so it can be listed without reading any.
namespace orchard::store {

/// Changes bodies, within the caller's transaction.
class BodyWriter {
public:
    explicit BodyWriter(const Database& database);

    void write(core::BodyId id, const core::SharedBytes& bytes);
    void erase(core::BodyId id);
    /// Ends a transaction's work. Nothing is in the database for sure before this.
    void finish();

    /// Shared chunks that are more than half dead, leaving out the `spared` newest: those are likely being consumed.
    std::vector<std::int64_t> sparseChunks(std::int64_t spared, std::int64_t limit);
    /// Writes the survivors of a shared chunk anew, so that it is freed. Returns their size.
    std::int64_t evacuate(std::int64_t chunk);

private:
    struct Body {
        core::BodyId id;
        core::SharedBytes bytes;
        std::int64_t checksum;
    };

    void add(Body body);
    void writeAlone(const Body& body);
    void writeWaiting();
    void locate(const Body& body, std::int64_t chunk, std::int64_t start);
    std::int64_t releaseSharedChunks();

    const Database& database_;
    Statement insertBody_, findBody_, deleteBody_;
    Statement insertChunk_, deleteChunk_;
    Statement insertShared_, reduceShared_, deleteSharedIfEmptied_, deleteShared_, selectSparse_, selectSurvivors_;
    std::int64_t nextChunk_;
    std::vector<Body> waiting_; ///< For the next shared chunk, by ascending id
    std::int64_t waitingBytes_ = 0;
    std::map<std::int64_t, std::int64_t> releasedBytes_; ///< By shared chunk
};

class BodyReader {
public:
    explicit BodyReader(const Database& database);

    /// Throws core::DamagedBody.
    std::string read(core::BodyId id);

private:
    const Database& database_;
    Statement findBody_;
};

} // namespace orchard::store
