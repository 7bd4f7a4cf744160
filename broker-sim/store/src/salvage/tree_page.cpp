#include "tree_page.hpp"

#include "format.hpp"

#include <algorithm>
#include <utility>

namespace orchard::store {
namespace {

/// Above any that is stored, so that a damaged size cannot take all memory.
constexpr std::uint64_t longestRow = 256 * mebibyte;
constexpr std::size_t leafHeaderSize = 8;
constexpr std::size_t interiorHeaderSize = 12;

/// It leaves `offset` beyond the end of the bytes if they end first.
std::uint64_t readVarint(std::string_view bytes, std::size_t& offset) {
    std::uint64_t number = 0;
    for (int index = 0; index < 8; ++index) {
        const std::uint32_t byte = numberAt(bytes, offset++, 1);
        number = number << 7 | (byte & 0x7F);
        if (byte < 0x80) {
            return number;
        }
    }
    return number << 8 | numberAt(bytes, offset++, 1);
}

/// Moves `offset` to the end of the cell.
Cell readCell(std::string_view page, PageNumber number, Keys keys, bool isLeaf, std::size_t& offset) {
    Cell cell;
    if (!isLeaf) {
        cell.child = numberAt(page, offset);
        offset += sizeof cell.child;
    }
    const bool hasRow = isLeaf || keys == Keys::InRow;
    const auto size = static_cast<std::int64_t>(hasRow ? std::min(readVarint(page, offset), longestRow) : 0);
    if (keys == Keys::RowId) {
        cell.rowId = static_cast<std::int64_t>(readVarint(page, offset));
    }
    if (hasRow) {
        Payload& payload =
            cell.payload.emplace(Payload{size, number, static_cast<std::int64_t>(offset), localSizeOf(size, keys)});
        offset += static_cast<std::size_t>(payload.localSize);
        if (payload.localSize < size) {
            payload.overflow = numberAt(page, offset);
            offset += sizeof payload.overflow;
        }
    }
    return cell;
}

/// True if the cells, the free blocks and the fragments fill the page's content exactly. A fragment has under four
/// bytes, but fragments may lie side by side.
bool readCells(std::string_view page, PageNumber number, Keys keys, std::size_t widestGap, std::vector<Cell>& cells) {
    constexpr std::size_t leastSize = 4;
    constexpr char leafFlag = 8;
    const bool isLeaf = (page[0] & leafFlag) != 0;
    const std::size_t count = numberAt(page, 3, 2);
    const std::size_t content = numberAt(page, 5, 2);
    const std::size_t pointers = isLeaf ? leafHeaderSize : interiorHeaderSize;
    cells.clear();
    if ((page[0] & ~leafFlag) != (keys == Keys::RowId ? 5 : 2) || pointers + 2 * count > content ||
        content > page.size()) {
        return false;
    }
    bool isSound = true;
    std::vector<std::pair<std::size_t, std::size_t>> extents;
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t start = numberAt(page, pointers + 2 * index, 2);
        std::size_t end = start;
        const Cell cell = readCell(page, number, keys, isLeaf, end);
        if (start < content || start >= page.size()) {
            isSound = false;
            continue;
        }
        cells.push_back(cell);
        extents.emplace_back(start, std::max(end, start + leastSize));
    }
    if (!isLeaf) {
        cells.push_back({.child = numberAt(page, leafHeaderSize)});
    }
    for (std::size_t last = 0, block = numberAt(page, 1, 2); block > last;
         last = std::exchange(block, numberAt(page, block, 2))) {
        extents.emplace_back(block, block + numberAt(page, block + 2, 2));
    }
    extents.emplace_back(page.size(), page.size());
    std::ranges::sort(extents);
    std::size_t reached = content;
    std::size_t fragments = 0;
    for (const auto& [start, end] : extents) {
        isSound = isSound && start >= reached && start - reached <= widestGap;
        fragments += start - std::exchange(reached, end);
    }
    return isSound && fragments == numberAt(page, 7, 1);
}

} // namespace

TreePage::TreePage(const Pages& pages, PageNumber number, Keys keys) {
    std::string page = pages.read(number);
    const auto read = [&] { return readCells(page, number, keys, UINT8_MAX, cells); };
    // A wrong mend could pass off a lost cell as a wide gap.
    const auto readStrictly = [&] { return readCells(page, number, keys, 3, cells); };
    // One wrong bit costs much in the header, and in the pointers to a few long rows. Failing a mend, the page is
    // taken as it is.
    constexpr std::size_t mendable = 64;
    const std::span<std::byte> start = std::as_writable_bytes(std::span(page)).first(mendable);
    isSound = read() || flipUntil(start, readStrictly) || read();
}

std::int64_t localSizeOf(std::int64_t size, Keys keys) {
    const std::int64_t most = keys == Keys::RowId ? pageSize - 35 : (pageSize - 12) * 64 / 255 - 23;
    const std::int64_t least = (pageSize - 12) * 32 / 255 - 23;
    const std::int64_t filling = least + (size - least) % (pageSize - 4);
    return size <= most ? size : filling <= most ? filling : least;
}

std::vector<Column> columnsOf(std::string_view row, std::size_t count) {
    // By serial type. Types 8 and 9 are the integers 0 and 1, and those from 12 on are bytes.
    constexpr std::array<std::size_t, 12> sizes{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
    std::vector<Column> columns(count);
    std::size_t types = 0;
    std::size_t offset = readVarint(row, types);
    const std::size_t headerSize = offset;
    for (Column& column : columns) {
        if (types >= headerSize) {
            break;
        }
        const std::uint64_t type = readVarint(row, types);
        const std::size_t size = type < sizes.size() ? sizes[type] : (type - sizes.size()) / 2;
        if (offset > row.size() || size > row.size() - offset) {
            break;
        }
        const std::string_view bytes = row.substr(std::exchange(offset, offset + size), size);
        if (type >= sizes.size()) {
            column.bytes = bytes;
            continue;
        }
        column.integer = type == 9 ? 1 : size > 0 && (bytes[0] & 0x80) != 0 ? -1 : 0;
        for (const unsigned char byte : bytes) {
            column.integer = column.integer << 8 | byte;
        }
    }
    return columns;
}

} // namespace orchard::store
