#include "damaged_log.hpp"

#include "damaged_recent.hpp"
#include "format.hpp"
#include "log_reader.hpp"
#include "tree_walk.hpp"

namespace orchard::store {
namespace {

std::optional<Round> findStoredRound(const Pages& pages, PageNumber root) {
    std::optional<Round> round;
    walkTree(pages, root, Keys::RowId, {[&](const TreeRow& row) {
                 const std::string bytes = row.payload.overflow == 0 ? pages.read(row.payload) : "";
                 if (const auto header = FrameHeader::mend(columnsOf(bytes, 2)[1].bytes)) {
                     round = header->round;
                 }
             }});
    return round;
}

} // namespace

DamagedLog readDamagedLog(const Folder& folder, const Pages& pages, PageNumber root) {
    const std::optional<Round> stored = findStoredRound(pages, root);
    const bool hasLog = fileSize(folder.log()).value_or(0) > 0;
    if (!stored && !hasLog && versionInHeader(pages.read(1)) != formatVersion) {
        return readDamagedRecent(pages, root);
    }
    const LogReader reader = LogReader::of(folder, LogReader::OnDamage::Salvage);
    const std::optional<Round> written = reader.firstRound() ? reader.firstRound() : reader.syncedRound();
    if (!stored) {
        return {.hasGap = hasLog, .doubtful = written ? reader.read(*written).changes : NetChanges()};
    }
    const bool isBehind = written && written->isAheadOf(*stored);
    LogContents contents = reader.read(isBehind ? *written : *stored);
    return {.certain = std::move(contents.changes), .hasGap = isBehind || contents.damageAt};
}

} // namespace orchard::store
