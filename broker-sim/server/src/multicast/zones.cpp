#include "multicast/zones.hpp"

#include "server/crypto.hpp"

#include <multicast/seal.hpp>

#include <QHostAddress>

namespace orchard::server {
namespace {

using core::Definition;
using core::ObjectKind;
using wire::extension::Propagation;

constexpr std::int64_t kibibyte = 1024;

template <class Value>
Value chosenBy(std::string_view word, std::initializer_list<std::pair<std::string_view, Value>> choices,
               Value otherwise) {
    const auto found = std::ranges::find(choices, word, &std::pair<std::string_view, Value>::first);
    return found != choices.end() ? found->second : otherwise;
}

Zone transportOf(const Definition& info) {
    const auto number = [&info](core::Attr attribute) { return static_cast<std::int32_t>(info.number(attribute)); };
    return {.port = number(Attr::PORT),
            .interface = std::string(info.text(Attr::MCINTF)),
            .hops = number(Attr::MCHOPS),
            .bytesPerSecond = info.number(Attr::MCRATE) * kibibyte,
            .historyBytes = info.number(Attr::MSGHIST) * kibibyte,
            .givesHistory = info.is(Attr::NSUBHIST, "ALL"),
            .heartbeatMillis = number(Attr::MCHBINT),
            .reportSeconds = number(Attr::MONINT),
            .propagation =
                chosenBy(info.text(Attr::MCPROP),
                         {{"REPLY", Propagation::Reply}, {"USER", Propagation::User}, {"NONE", Propagation::None}},
                         Propagation::All),
            .ccsid = number(Attr::CCSID),
            .encoding = chosenBy(info.text(Attr::ENCODING),
                                 {{"NORMAL", wire::bigEndianEncoding}, {"REVERSED", wire::littleEndianEncoding}}, 0)};
}

bool isTopicRecord(const Definition& definition) {
    return definition.kind == ObjectKind::AuthorityRecord &&
           definition.is(Attr::OBJTYPE, core::objectTypeOf(ObjectKind::Topic));
}

bool grantsSubWithoutPub(const Definition& record) {
    const std::vector<std::string> granted = core::itemsOf(record.text(Attr::AUTHLIST));
    return std::ranges::count(granted, core::keywordOf(core::Right::Subscribe)) > 0 &&
           std::ranges::count(granted, core::keywordOf(core::Right::Publish)) == 0;
}

} // namespace

Zones::Zones(core::QueueManager& manager, EventLoop& loop) : manager_(manager), resolver_(loop) {
    for (core::Record& record : manager_.journal().takeRecovered(core::record::multicastSecret)) {
        secrets_[record.key] = std::move(record.value);
    }
}

void Zones::noteChange(const Definition& definition, bool removed) {
    if (definition.kind == ObjectKind::CommInfo) {
        resolver_.forget(definition.name);
        if (removed && secrets_.erase(definition.name) > 0) {
            manager_.journal().erase(core::record::multicastSecret, definition.name);
        }
    }
    if (definition.kind == ObjectKind::CommInfo || definition.kind == ObjectKind::QueueManager ||
        isTopicRecord(definition)) {
        ++changes_;
    }
}

void Zones::setListenAddress(const net::Address& numeric) {
    const QHostAddress address(QString::fromStdString(numeric.host));
    const bool isEverywhere = address == QHostAddress::AnyIPv4 || address == QHostAddress::AnyIPv6;
    defaultInterface_ = isEverywhere ? "" : net::isLoopback(numeric) ? "127.0.0.1" : numeric.host;
    ++changes_;
}

const std::string& Zones::secretOf(const std::string& commInfo) {
    std::string& secret = secrets_[commInfo];
    if (secret.empty()) {
        secret = randomBytes(32);
        manager_.journal().write(core::record::multicastSecret, commInfo, secret);
    }
    return secret;
}

/// Signatures are needed if some user may subscribe but not publish. Authorities only add up, so that takes a record
/// with SUB and without PUB, at or above the node.
bool Zones::needsSignatures(const core::TopicNode& node) const {
    for (const Definition* record : manager_.security().list(ObjectKind::AuthorityRecord)) {
        if (!isTopicRecord(*record) || !grantsSubWithoutPub(*record)) {
            continue;
        }
        for (const core::TopicNode* above = &node; above != nullptr; above = above->parent) {
            if (above->object != nullptr && core::matchesProfile(record->name, above->object->name)) {
                return true;
            }
        }
    }
    return false;
}

Zones::Outcome Zones::workOut(std::string_view top) {
    const core::TopicNode& node = manager_.topics().nearest(top);
    const std::string_view use = core::TopicTree::resolve(node, Attr::MCAST).value;
    if (use == "DISABLED") {
        return {};
    }
    const std::string name(core::TopicTree::resolve(node, Attr::COMMINFO).value);
    const auto unusable = [&](const std::string& why) {
        return core::Refusal(wire::Reason::CommInfoError, "topic '{}' has MCAST({}) and COMMINFO({}), {}", top, use,
                             name, why);
    };
    const Definition* info = manager_.objects().find(ObjectKind::CommInfo, name);
    if (info == nullptr) {
        return unusable("which does not exist; create it with DEFINE COMMINFO");
    }
    Zone zone = transportOf(*info);
    const auto& [address, fault] =
        resolver_.resolve(name, std::string(info->text(Attr::GRPADDR)), definitionsVersion());
    if (!fault.empty()) {
        return unusable("whose GRPADDR is of no use: " + fault);
    }
    zone.group = address;
    zone.top = top;
    zone.isExclusive = use == "ONLY";
    zone.interface = zone.interface.empty() ? defaultInterface_ : zone.interface;
    const std::string place = zone.group + ':' + std::to_string(zone.port) + ' ' + zone.top;
    std::string signingKey;
    if (needsSignatures(node)) {
        // The shared key changes too. Otherwise it could forge datagrams for a subscriber that does not yet
        // check signatures.
        zone.key = multicast::deriveKey(secretOf(name), "signed " + place);
        signingKey = multicast::deriveKey(secretOf(name), "signing " + place);
        zone.verifyingKey = multicast::verifyingKeyOf(signingKey);
    } else {
        zone.key = multicast::deriveKey(secretOf(name), place);
    }
    Zone forPublishers = zone;
    forPublishers.signingKey = std::move(signingKey);
    return Known{std::move(zone), std::move(forPublishers), name, info->is(Attr::BRIDGE, "ENABLED"),
                 chosenBy(info->text(Attr::COMMEV), {{"ENABLED", 100}, {"EXCEPTION", 90}}, -1)};
}

const Zones::Outcome& Zones::outcomeFor(std::string_view top) {
    if (std::exchange(cachedVersion_, version()) != version()) {
        cache_.clear();
    }
    const auto found = cache_.find(top);
    return found != cache_.end() ? found->second : cache_.emplace(top, workOut(top)).first->second;
}

const Zones::Known* Zones::find(std::string_view top) {
    if (const auto* refusal = std::get_if<core::Refusal>(&outcomeFor(top))) {
        throw *refusal;
    }
    return findUsable(top);
}

const Zones::Known* Zones::findUsable(std::string_view top) {
    return std::get_if<Known>(&outcomeFor(top));
}

std::uint64_t Zones::nextGrantNumber() {
    // The clock carries the order across a restart.
    return lastGrant_ = std::max(lastGrant_ + 1, static_cast<std::uint64_t>(manager_.env().now()) * 1000);
}

} // namespace orchard::server
