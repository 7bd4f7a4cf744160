#pragma once

#include <algorithm>
#include <map>
#include <optional>

namespace orchard::store {

/// What the log says of a run of keys, to be laid over what the tables say afterwards.
template <class Key, class Value>
class Overlay {
public:
    using Changes = std::map<Key, std::optional<Value>>;

    Overlay(const Changes& all, const Key& first, const auto& isInRange, std::size_t most) : most_(most) {
        for (auto each = all.lower_bound(first);
             each != all.end() && isInRange(each->first) && changes_.size() - erasures_ < most; ++each) {
            changes_.insert(changes_.end(), *each);
            erasures_ += each->second ? 0 : 1;
        }
    }

    /// How many rows to read, since some may have been erased.
    std::size_t rowsNeeded() const { return std::max(most_, most_ + erasures_); }
    bool isEmpty() const { return changes_.empty(); }
    void addRow(Key key, Value value) { changes_.try_emplace(std::move(key), std::move(value)); }

    /// The first of all that is left.
    void forEach(const auto& take) {
        std::size_t count = 0;
        for (auto& [key, value] : changes_) {
            if (value && count++ < most_) {
                take(key, std::move(*value));
            }
        }
    }

private:
    Changes changes_;
    std::size_t most_;
    std::size_t erasures_ = 0;
};

} // namespace orchard::store
