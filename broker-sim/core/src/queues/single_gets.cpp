#include "core/queues/single_gets.hpp"

namespace orchard::core {

void SingleGets::add(Taken taken) {
    const Gets::key_type key{taken.consumer, taken.held.key()};
    gets_.emplace(key, Get{std::move(taken), env_.now()});
    memory_.resize(gets_.size() * treeNodeCost<Gets::value_type>);
}

std::optional<Taken> SingleGets::extract(ConsumerId consumer, EntryKey key) {
    const Gets::node_type get = gets_.extract({consumer, key});
    memory_.resize(gets_.size() * treeNodeCost<Gets::value_type>);
    return get ? std::optional(std::move(get.mapped().taken)) : std::nullopt;
}

std::vector<Taken> SingleGets::extractAll() {
    std::vector<Taken> all;
    for (auto& [key, get] : gets_) {
        all.push_back(std::move(get.taken));
    }
    gets_.clear();
    memory_.resize(0);
    return all;
}

std::optional<Millis> SingleGets::oldestOf(ConsumerId consumer) const {
    std::optional<Millis> oldest;
    for (auto each = gets_.lower_bound({consumer, 0}); each != gets_.end() && each->first.first == consumer; ++each) {
        oldest = std::min(oldest.value_or(each->second.since), each->second.since);
    }
    return oldest;
}

} // namespace orchard::core
