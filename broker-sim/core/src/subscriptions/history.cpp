#include "subscriptions/history.hpp"

#include "core/messages/message.hpp"
#include "core/objects/attributes.hpp"
#include "match/selector.hpp"

#include <algorithm>

namespace orchard::core {
namespace {

/// Versions are stored, so this order must stay.
constexpr std::array requestable{Attr::USERDATA, Attr::REQONLY, Attr::SUBSCOPE, Attr::PUBPRTY, Attr::DESTCORL,
                                 Attr::PUBAPPID, Attr::PUBACCT, Attr::EXPIRY,   Attr::VARUSER};

std::string_view requestedValue(const Definition& definition, Attr attribute) {
    return definition.state.rare->requested.find(attribute).value_or("");
}

void remember(std::vector<std::int64_t>& hashes, std::int64_t hash) {
    constexpr std::size_t mostKept = 16;
    if (std::ranges::count(hashes, hash) == 0) {
        hashes.push_back(hash);
    }
    if (hashes.size() > mostKept) {
        hashes.erase(hashes.begin());
    }
}

} // namespace

void recordRequested(Definition& wanted, bool withVarUser) {
    wanted.state.requestedGrouping = wanted.state.isGrouped;
    for (const Attr attribute : requestable) {
        if (!wanted.is(attribute, builtInDefault(wanted.kind, attribute)) &&
            (withVarUser || attribute != Attr::VARUSER)) {
            wanted.state.rare.edit().requested.set(attribute, wanted.text(attribute));
        }
    }
}

void applyRequested(Definition& subscription, const Definition& wanted, Millis now) {
    ObjectState& state = subscription.state;
    if (std::exchange(state.requestedGrouping, wanted.state.isGrouped) != wanted.state.isGrouped) {
        state.isGrouped = wanted.state.isGrouped;
    }
    for (const Attr attribute : requestable) {
        const std::string_view value = requestedValue(wanted, attribute);
        // Another user must not lock the owner's partners out, or itself.
        if (requestedValue(subscription, attribute) == value ||
            (attribute == Attr::VARUSER && !subscription.is(Attr::SUBUSER, wanted.text(Attr::SUBUSER)))) {
            continue;
        }
        subscription.set(attribute, wanted.text(attribute));
        if (value.empty()) {
            state.rare.edit().requested.erase(attribute);
            continue;
        }
        state.rare.edit().requested.set(attribute, value);
        if (attribute == Attr::EXPIRY) {
            // EXPIRY counts from creation, which would end an old subscription at once.
            subscription.set(attribute,
                             wanted.number(attribute) + (std::max<Millis>(now - state.createdAt, 0) + 99) / 100);
        }
    }
}

std::int64_t versionOf(const Definition& definition) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(match::normalSelector(definition.text(Attr::SELECTOR)));
    writer.counted(definition.is(Attr::DESTCLAS, "MANAGED") ? "" : definition.text(Attr::DEST));
    for (const Attr attribute : requestable) {
        writer.counted(requestedValue(definition, attribute));
        if (attribute == Attr::DESTCORL) {
            writer.counted(definition.state.requestedGrouping ? "YES" : "");
        }
    }
    return keyOf(bytes);
}

void noteVersion(Definition& subscription, std::int64_t former, std::int64_t adopted) {
    if (former != adopted) {
        remember(subscription.state.rare.edit().versions, former);
        remember(subscription.state.rare.edit().versions, adopted);
        subscription.state.rare.edit().version = adopted;
    }
}

std::int64_t currentVersion(const Definition& subscription) {
    return subscription.state.rare->version != 0 ? subscription.state.rare->version : versionOf(subscription);
}

int ageOf(const Definition& subscription, std::int64_t version) {
    const std::vector<std::int64_t>& versions = subscription.state.rare->versions;
    const auto found = std::find(versions.rbegin(), versions.rend(), version);
    return found != versions.rend() ? static_cast<int>(found - versions.rbegin()) : unknownAge;
}

void noteFormerName(Definition& subscription, const Definition& former) {
    for (const std::int64_t hash : former.state.rare->formerNames) {
        remember(subscription.state.rare.edit().formerNames, hash);
    }
    if (former.name != subscription.name) {
        remember(subscription.state.rare.edit().formerNames, keyOf(former.name));
    }
}

} // namespace orchard::core
