#include "commands/walks.hpp"

namespace orchard::admin {
namespace {

using core::TopicNode;

/// What has no index in the order of its list is searched once for this many items.
constexpr std::size_t few = 32;

/// The first few of the wanted items, in order of their keys.
template <class Item>
std::vector<const Item*> firstFew(const auto& items, const auto& keyOf, const auto& isWanted) {
    std::vector<const Item*> first;
    for (const Item* item : items) {
        if (isWanted(item) && (first.size() < few || keyOf(item) < keyOf(first.back()))) {
            first.insert(std::ranges::upper_bound(first, keyOf(item), {}, keyOf), item);
            first.resize(std::min(first.size(), few));
        }
    }
    return first;
}

std::string prefixOf(const Job& job) {
    const std::string name = job.name();
    return name.substr(0, name.size() - (job.request.isGeneric() ? 1 : 0));
}

/// The nodes along these levels, from the root, as far as they exist.
std::vector<TopicNode*> descend(TopicNode& root, const std::vector<std::string>& levels) {
    std::vector<TopicNode*> nodes{&root};
    for (const std::string& level : levels) {
        const auto child = nodes.back()->children.find(level);
        if (child == nodes.back()->children.end()) {
            break;
        }
        nodes.push_back(child->second.get());
    }
    return nodes;
}

/// Moves `levels`, whose node need no longer exist, to the next node below their first `top`. Null at the end.
TopicNode* advanceBelow(TopicNode& root, std::vector<std::string>& levels, std::size_t top, bool entersChildren) {
    for (std::vector<TopicNode*> nodes = descend(root, levels); nodes.size() > top; nodes.pop_back()) {
        const std::size_t depth = nodes.size() - 1;
        auto& children = nodes.back()->children;
        const auto next = depth < levels.size() ? children.upper_bound(levels[depth])
                          : entersChildren      ? children.begin()
                                                : children.end();
        if (next != children.end()) {
            levels.resize(depth);
            levels.emplace_back(next->first);
            return next->second.get();
        }
    }
    return nullptr;
}

Listing::Step overSubscriptionsFrom(const Job& job, std::string first, bool onlyNamed,
                                    Visit<const core::Subscription&> visit) {
    return [&job, onlyNamed, visit, last = std::pair(std::move(first), std::string())](Listing& listing) mutable {
        const core::Subscription* next = job.manager.subscriptions().after({last.first, last.second});
        if (next == nullptr || (onlyNamed && !job.names(next->definition().name))) {
            return false;
        }
        last = std::pair(next->definition().name, next->definition().text(Attr::SUBID));
        visit(listing, *next);
        return true;
    };
}

} // namespace

Listing::Step overObjects(const Job& job, std::vector<ObjectKind> kinds, Visit<const Definition&> visit) {
    return [&job, kinds, visit, name = prefixOf(job)](Listing& listing) mutable {
        const core::Objects& objects = job.manager.objects();
        const Definition* next = nullptr;
        for (const ObjectKind kind : kinds) {
            if (const Definition* object = objects.find(kind, name); object != nullptr && object->kind == kind) {
                visit(listing, *object);
            }
            const Definition* after = objects.after(kind, name);
            next = after != nullptr && (next == nullptr || after->name < next->name) ? after : next;
        }
        if (!job.request.isGeneric() || next == nullptr) {
            return false;
        }
        name = next->name;
        return job.names(name);
    };
}

Listing::Step overSubscriptions(const Job& job, Visit<const core::Subscription&> visit) {
    return overSubscriptionsFrom(job, prefixOf(job), true, std::move(visit));
}

Listing::Step overAllSubscriptions(const Job& job, Visit<const core::Subscription&> visit) {
    return overSubscriptionsFrom(job, {}, false, std::move(visit));
}

Listing::Step overTopics(const Job& job, std::string_view text, Visit<TopicNode&, const std::string&> visit) {
    const match::TopicPattern pattern(text, match::WildcardScheme::Topic);
    return
        [&job, visit, pattern, levels = pattern.stem(), isAtStem = true, isHidden = false](Listing& listing) mutable {
            TopicNode& root = job.manager.topics().root();
            TopicNode* node = nullptr;
            if (!std::exchange(isAtStem, false)) {
                node = advanceBelow(root, levels, pattern.stem().size(), !isHidden);
            } else if (const std::vector<TopicNode*> nodes = descend(root, levels); nodes.size() > levels.size()) {
                node = nodes.back();
            }
            if (node == nullptr) {
                return false;
            }
            const std::string topic = node->topic();
            listing.spend(topic.size() / 256);
            isHidden = topic == core::adminTopicRoot && levels.size() > pattern.stem().size();
            if (!isHidden && pattern.matches(topic)) {
                visit(listing, *node, topic);
            }
            return pattern.hasWildcards();
        };
}

Listing::Step nested(Listing::Step outer, std::shared_ptr<Listing::Step> inner) {
    return [outer, inner, hasMore = true](Listing& listing) mutable {
        if (!*inner) {
            hasMore = outer(listing);
        } else if (!(*inner)(listing)) {
            *inner = nullptr;
        }
        return hasMore || *inner;
    };
}

Listing::Step overSubscribers(const Job& job, std::string topic, Visit<const core::Subscription&> visit) {
    // By address, which is the one key that a search of a hundred thousand can afford.
    const auto keyOf = [](const core::Subscription* each) { return reinterpret_cast<std::uintptr_t>(each); };
    return [&job, topic, visit, keyOf, last = std::uintptr_t{0}](Listing& listing) mutable {
        TopicNode* node = job.manager.topics().find(topic);
        if (node == nullptr) {
            return false;
        }
        const std::vector<core::Subscription*> all = job.manager.topics().subscribers(*node).all();
        const auto next =
            firstFew<core::Subscription>(all, keyOf, [&](const auto* each) { return keyOf(each) > last; });
        for (const core::Subscription* subscription : next) {
            last = keyOf(subscription);
            visit(listing, *subscription);
        }
        listing.spend(next.size() + all.size() / 512);
        return next.size() == few;
    };
}

Listing::Step overSessions(const Job& job, bool withHandles, Visit<const core::Session&, Handles> visit) {
    using Key = std::pair<core::Millis, std::string_view>;
    const auto keyOf = [](const core::Session* each) { return Key(each->startedAt(), each->id().view()); };
    struct Place {
        std::pair<core::Millis, std::string> session;
        /// The last one that was visited, while the session has more.
        std::optional<std::int32_t> handle;
    };
    return [&job, withHandles, visit, keyOf, place = Place()](Listing& listing) mutable {
        const Key from(place.session.first, place.session.second);
        const auto next = firstFew<core::Session>(job.manager.sessions(), keyOf, [&](const auto* each) {
            return place.handle ? keyOf(each) >= from : keyOf(each) > from;
        });
        const bool resumes = !next.empty() && keyOf(next.front()) == from;
        for (const core::Session* session : next) {
            const auto& all = session->handles();
            const bool isNew = !resumes || session != next.front();
            auto each = !withHandles ? all.end() : isNew ? all.begin() : all.upper_bound(*place.handle);
            std::vector<const core::Handle*> handles;
            for (; each != all.end() && handles.size() < few; ++each) {
                handles.push_back(&each->second);
            }
            place.session = keyOf(session);
            place.handle = each != all.end() ? std::optional(std::prev(each)->first) : std::nullopt;
            if (isNew || !handles.empty()) {
                visit(listing, *session, handles);
            }
            listing.spend(1 + handles.size());
            if (place.handle || listing.isSliceFull()) {
                return true;
            }
        }
        return next.size() == few;
    };
}

} // namespace orchard::admin
