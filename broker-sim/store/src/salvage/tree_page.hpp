#pragma once

#include "pages.hpp"

namespace orchard::store {

/// Tables with a row id keep their rows in leaves. The others keep them in every page.
enum class Keys { RowId, InRow };

struct Cell {
    PageNumber child = 0;
    std::int64_t rowId = 0;
    std::optional<Payload> payload;
};

/// As much as can be read of a page of a b-tree.
struct TreePage {
    TreePage(const Pages& pages, PageNumber number, Keys keys);

    /// An interior page's last child has a cell of its own here.
    std::vector<Cell> cells;
    /// Every byte is accounted for, so no cell is missing.
    bool isSound = false;
};

/// How much of a row of that size stays in the page of its table.
std::int64_t localSizeOf(std::int64_t size, Keys keys);

struct Column {
    std::int64_t integer = 0;
    std::string_view bytes;
};
/// Exactly `count` columns. Those that the row lacks, or that cannot be read, are empty.
std::vector<Column> columnsOf(std::string_view row, std::size_t count);

} // namespace orchard::store
