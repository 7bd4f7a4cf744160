#pragma once

#include "wal_scan.hpp"

#include <string_view>
#include <vector>

/// SQLite gives up at a damaged page, and distributions build its library without the means of recovery. So salvage
/// reads the files itself, by https://www.sqlite.org/fileformat2.html.
namespace orchard::store {

using PageNumber = std::uint32_t;

/// The big-endian number at that place, or 0 if the bytes end first.
std::uint32_t numberAt(std::string_view bytes, std::size_t offset, std::size_t size = 4);

/// An entry of the pointer map, which auto-vacuum keeps. It is a second witness of every link between pages.
struct Link {
    enum Kind : std::uint8_t { Unknown = 0, FirstOverflow = 3, NextOverflow = 4, Child = 5 };

    Kind kind = Unknown;
    PageNumber parent = 0;

    bool operator==(const Link&) const = default;
};

/// Where a row is: its start in a page of its table, and the rest in a chain of overflow pages.
struct Payload {
    std::int64_t size = 0;
    PageNumber page = 0;
    std::int64_t offset = 0;
    std::int64_t localSize = 0;
    PageNumber overflow = 0;

    bool operator==(const Payload&) const = default;
};

/// The pages of a database as its WAL leaves them. What is missing or unreadable comes as zeros.
class Pages {
public:
    explicit Pages(const Folder& folder);

    PageNumber count() const { return count_; }
    bool hasWal() const { return wal_.has_value(); }
    bool mayBeOutOfDate() const { return inWal_.hasGap; }

    std::string read(PageNumber page) const;
    /// Shorter than it should be if its chain breaks off.
    std::string read(const Payload& payload) const;

    /// False if the pointer map says otherwise.
    bool confirms(PageNumber page, Link link) const;
    /// Reads the whole pointer map.
    std::vector<PageNumber> findLinked(Link link) const;

private:
    std::string read(PageNumber page, std::int64_t offset, std::int64_t size) const;
    PageNumber nextOverflow(PageNumber page, PageNumber stated) const;

    File database_;
    std::optional<File> wal_;
    WalPages inWal_;
    PageNumber count_;
    mutable std::map<PageNumber, PageNumber> mendedChains_;
};

} // namespace orchard::store
