#pragma once

#include "tree_page.hpp"

#include <functional>

namespace orchard::store {

struct TreeRow {
    std::int64_t id = 0;
    /// The id is out of order, and its page is damaged or it would be in order but for one bit.
    bool isIdDoubtful = false;
    Payload payload;
};

struct TreeVisitor {
    std::function<void(const TreeRow&)> onRow;
    /// Rows may be missing between the one before and the one after.
    std::function<void()> onGap = [] {};
    /// Takes a page whose cells may not lead to all of its chains of overflow pages.
    std::function<void(PageNumber)> onLooseChains = [](PageNumber) {};
};

/// Visits a table's rows, in order as far as that is known. The pointer map leads past damaged pages, and keeps the
/// walk out of free ones, whose rows were erased.
void walkTree(const Pages& pages, PageNumber root, Keys keys, const TreeVisitor& visitor);

} // namespace orchard::store
