#pragma once

#include "api/call.hpp"

namespace orchard::console {

/// Picks one page of a list out of a walk, by the arguments `filter`, `offset` and `limit`. It keeps only the rows up
/// to the page's end.
class Pager {
public:
    explicit Pager(const Call& call);

    bool isFiltering() const { return !filter_.empty(); }
    /// Whether one of the texts holds the filter, in any letter case.
    bool matches(std::initializer_list<std::string_view> texts) const;
    /// The same, but the queue manager's own objects are left out unless the argument `system` asks for them.
    bool wants(const core::Definition& object) const;

    /// The order is by falling weight, and then by label.
    void offer(std::string_view key, std::string_view label, std::int64_t weight = 0);
    /// `rowOf` runs on the queue manager's thread, and gives null for what has gone since it was offered.
    Json finish(const std::function<Json(const std::string& key)>& rowOf);

private:
    struct Candidate {
        std::int64_t negatedWeight;
        std::string label;
        std::string key;
        auto operator<=>(const Candidate&) const = default;
    };

    EngineCalls& engine_;
    std::string filter_;
    bool showsSystem_;
    std::size_t offset_;
    std::size_t limit_;
    std::size_t total_ = 0;
    /// A heap, with the last in order on top.
    std::vector<Candidate> kept_;
};

} // namespace orchard::console
