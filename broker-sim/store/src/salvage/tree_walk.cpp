#include "tree_walk.hpp"

#include <algorithm>
#include <limits>

namespace orchard::store {
namespace {

constexpr std::int64_t highestId = std::numeric_limits<std::int64_t>::max();

bool isDoubtful(std::int64_t before, std::int64_t id, std::int64_t after) {
    const auto fits = [&](std::int64_t other) { return before < other && other < after; };
    for (int bit = 0; bit < 63 && !fits(id); ++bit) {
        if (fits(id ^ std::int64_t{1} << bit)) {
            return true;
        }
    }
    return false;
}

class TreeWalk {
public:
    TreeWalk(const Pages& pages, Keys keys, const TreeVisitor& visitor)
        : pages_(pages), keys_(keys), visitor_(visitor) {}

    /// The page's row ids should be at most `limit`.
    void visit(PageNumber number, std::int64_t limit) {
        constexpr std::size_t deepest = 20;
        if (path_.size() == deepest || std::ranges::count(path_, number) > 0) {
            visitor_.onGap();
            return;
        }
        path_.push_back(number);
        TreePage page(pages_, number, keys_);
        const std::vector<PageNumber> strays = adoptStrays(number, page);
        const auto noteDamage = [&] { page.isSound ? void() : visitor_.onGap(); };
        const auto isLoose = [&](const Cell& cell) {
            return cell.payload && cell.payload->localSize < cell.payload->size &&
                   !pages_.confirms(cell.payload->overflow, {Link::FirstOverflow, number});
        };
        if (!page.isSound || std::ranges::any_of(page.cells, isLoose)) {
            visitor_.onLooseChains(number);
        }
        noteDamage();
        for (std::size_t index = 0; index < page.cells.size(); ++index) {
            const Cell& cell = page.cells[index];
            const bool isLast = index + 1 == page.cells.size();
            if (cell.child != 0) {
                visit(cell.child, isLast ? limit : std::min(cell.rowId, highestId - 1));
                noteDamage();
            }
            if (cell.payload) {
                const std::int64_t after = isLast ? limit + 1 : page.cells[index + 1].rowId;
                // A damaged pointer to a cell makes up a row, with any id.
                const bool mayBeMadeUp = !page.isSound && (cell.rowId <= lastId_ || cell.rowId >= after);
                const bool isIdDoubtful =
                    keys_ == Keys::RowId && (mayBeMadeUp || isDoubtful(lastId_, cell.rowId, after));
                visitor_.onRow({cell.rowId, isIdDoubtful, *cell.payload});
                lastId_ = cell.rowId;
            }
        }
        for (const PageNumber stray : strays) {
            noteDamage();
            visit(stray, limit);
        }
        noteDamage();
        path_.pop_back();
    }

private:
    /// The children that only the pointer map knows. They take the place of those that it denies.
    std::vector<PageNumber> adoptStrays(PageNumber number, TreePage& page) const {
        const Link link{Link::Child, number};
        std::vector<PageNumber> children;
        for (const Cell& cell : page.cells) {
            children.push_back(cell.child);
        }
        std::ranges::sort(children);
        const auto isConfirmed = [&](PageNumber child) { return pages_.confirms(child, link); };
        const bool isLeaf = children.empty() || children.back() == 0;
        if (page.isSound && (isLeaf || (std::ranges::all_of(children, isConfirmed) &&
                                        std::ranges::adjacent_find(children) == children.end()))) {
            return {};
        }
        std::vector<PageNumber> strays = pages_.findLinked(link);
        std::erase_if(strays, [&](PageNumber child) { return std::ranges::binary_search(children, child); });
        if (!strays.empty() || !page.isSound) {
            for (Cell& cell : page.cells) {
                cell.child = isConfirmed(cell.child) ? cell.child : 0;
            }
        } else if (children.front() == 0) {
            page.isSound = false;
        }
        return strays;
    }

    const Pages& pages_;
    Keys keys_;
    const TreeVisitor& visitor_;
    std::vector<PageNumber> path_;
    std::int64_t lastId_ = -1;
};

} // namespace

void walkTree(const Pages& pages, PageNumber root, Keys keys, const TreeVisitor& visitor) {
    TreeWalk(pages, keys, visitor).visit(root, highestId - 1);
}

} // namespace orchard::store
