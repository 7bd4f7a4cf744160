#include "api/pager.hpp"

namespace orchard::console {
namespace {

constexpr std::int64_t usualPage = 50, longestPage = 200, furthestOffset = 100'000;
/// Labels are used only for sorting, so long ones are cut.
constexpr std::size_t longestLabel = 256;

} // namespace

Pager::Pager(const Call& call)
    : engine_(call.engine), filter_(api::upperCased(call.optionalText("filter").value_or(""))),
      showsSystem_(call.flag("system")), offset_(static_cast<std::size_t>(call.number("offset", 0, furthestOffset))),
      limit_(static_cast<std::size_t>(call.number("limit", usualPage, longestPage))) {}

bool Pager::matches(std::initializer_list<std::string_view> texts) const {
    return !isFiltering() || std::ranges::any_of(texts, [this](std::string_view text) {
        return api::upperCased(text).find(filter_) != std::string::npos;
    });
}

bool Pager::wants(const core::Definition& object) const {
    return (showsSystem_ || !object.name.starts_with("SYSTEM.")) && matches({object.name});
}

void Pager::offer(std::string_view key, std::string_view label, std::int64_t weight) {
    ++total_;
    kept_.push_back({-weight, std::string(label.substr(0, longestLabel)), std::string(key)});
    std::ranges::push_heap(kept_);
    if (kept_.size() > offset_ + limit_) {
        std::ranges::pop_heap(kept_);
        kept_.pop_back();
    }
}

Json Pager::finish(const std::function<Json(const std::string&)>& rowOf) {
    std::ranges::sort_heap(kept_);
    Json rows = Json::array();
    if (std::size_t next = offset_; next < kept_.size()) {
        engine_.walk([&] {
            if (Json row = rowOf(kept_[next].key); !row.is_null()) {
                rows.push_back(std::move(row));
            }
            return ++next < kept_.size();
        });
    }
    return {{"total", total_}, {"offset", offset_}, {"rows", std::move(rows)}};
}

} // namespace orchard::console
