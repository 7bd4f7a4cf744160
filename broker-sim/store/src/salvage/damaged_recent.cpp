#include "damaged_recent.hpp"

#include "recent.hpp"
#include "tree_walk.hpp"

namespace orchard::store {
namespace {

bool isPlausible(const core::Change& change) {
    const auto isId = [](std::int64_t id) { return id > 0 && id < std::int64_t{1} << 48; };
    return std::visit(
        [&](const auto& each) {
            if constexpr (requires { each.id; }) {
                return isId(each.id);
            } else if constexpr (requires { each.queue; }) {
                return isId(each.queue) && isId(each.sequence);
            } else if constexpr (requires { each.kind; }) {
                return !each.kind.empty() &&
                       each.kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz ") == std::string::npos;
            } else {
                return false;
            }
        },
        change);
}

/// Takes whole changes off the front for as long as `accepts` them.
core::Batch takeChanges(std::string_view& bytes, bool (*accepts)(const core::Change&)) {
    core::Batch batch;
    try {
        for (wire::Reader reader(bytes, storedOrder); !bytes.empty(); bytes = reader.rest()) {
            core::Change change = readChange(reader);
            if (!accepts(change)) {
                break;
            }
            batch.push_back(std::move(change));
        }
    } catch (const wire::WireError&) {
        // The rest is in a lost row.
    }
    return batch;
}

/// Nothing marks the start of a change, so it is taken to be the first place from which several can be read.
core::Batch findChanges(std::string_view bytes) {
    constexpr std::size_t convincing = 4;
    for (; !bytes.empty(); bytes.remove_prefix(1)) {
        std::string_view rest = bytes;
        if (core::Batch batch = takeChanges(rest, isPlausible); rest.empty() || batch.size() >= convincing) {
            return batch;
        }
    }
    return {};
}

} // namespace

DamagedLog readDamagedRecent(const Pages& pages, PageNumber root) {
    std::multimap<std::int64_t, std::string> stored;
    walkTree(pages, root, Keys::RowId, {[&](const TreeRow& row) {
                 if (row.payload.overflow == 0 && std::ssize(stored) < 2 * mostRecentRows) {
                     stored.emplace(row.id, columnsOf(pages.read(row.payload), 2)[1].bytes);
                 }
             }});
    const auto find = [&](std::int64_t number) {
        // A row's id may be what is damaged. Its checksum tells its number too.
        for (const auto& [id, bytes] : stored) {
            if (id == number ||
                (!stored.contains(number) && std::has_single_bit(static_cast<std::uint64_t>(id ^ number)))) {
                if (std::optional<RecentRow> row = mendRecentRow(number, bytes)) {
                    return row;
                }
            }
        }
        return std::optional<RecentRow>();
    };
    std::vector<std::string> runs(1);
    for (std::int64_t number = 0; number < mostRecentRows; ++number) {
        const std::optional<RecentRow> row = find(number);
        if (!row) {
            runs.emplace_back();
            continue;
        }
        runs.back() += row->bytes;
        if (row->isLast) {
            break;
        }
    }
    std::string_view rest = runs.front();
    DamagedLog log;
    log.certain.add(takeChanges(rest, [](const core::Change&) { return true; }));
    log.hasGap = runs.size() > 1 || !rest.empty();
    for (std::size_t run = 1; run < runs.size(); ++run) {
        log.doubtful.add(findChanges(runs[run]));
    }
    return log;
}

} // namespace orchard::store
