#include "core/security/security.hpp"

#include "security/patterns.hpp"

namespace orchard::core {
namespace {

/// Its parts end with a character that sorts first and that none of them holds, so that keys group by their start.
std::string keyFrom(ObjectKind kind, std::initializer_list<std::string_view> parts) {
    std::string key = std::to_string(static_cast<int>(kind)) + '\n';
    for (const std::string_view part : parts) {
        key.append(part).push_back('\n');
    }
    return key;
}

bool contains(std::string_view list, std::string_view item) {
    return std::ranges::count(itemsOf(list), item) > 0;
}

bool hasAuthority(const Definition& record, Right right) {
    const std::string_view granted = record.text(Attr::AUTHLIST);
    return contains(granted, keywordOf(right)) || (right == Right::SetIdentity && contains(granted, "SETALL"));
}

} // namespace

std::string Security::keyOf(const Definition& definition) {
    const auto text = [&definition](Attr attribute) { return definition.text(attribute); };
    switch (definition.kind) {
    case ObjectKind::AuthorityRecord:
        return keyFrom(definition.kind,
                       {text(Attr::OBJTYPE), text(Attr::ENTTYPE), text(Attr::ENTITY), definition.name});
    case ObjectKind::ChannelRule:
        return keyFrom(definition.kind, {definition.name, text(Attr::TYPE), text(Attr::ADDRESS), text(Attr::CLNTUSER),
                                         text(Attr::SSLPEER), text(Attr::SSLCERTI), text(Attr::QMNAME)});
    default:
        return keyFrom(definition.kind, {definition.name});
    }
}

std::vector<const Definition*> Security::startingWith(const std::string& prefix) const {
    std::vector<const Definition*> found;
    for (auto each = entries_.lower_bound(prefix); each != entries_.end() && each->first.starts_with(prefix); ++each) {
        found.push_back(&each->second);
    }
    return found;
}

std::vector<const Definition*> Security::list(ObjectKind kind) const {
    return startingWith(keyFrom(kind, {}));
}

const Definition* Security::after(ObjectKind kind, const std::string& key) const {
    const auto next = entries_.upper_bound(key.empty() ? keyFrom(kind, {}) : key);
    return next != entries_.end() && next->second.kind == kind ? &next->second : nullptr;
}

void Security::set(const Principal& principal, Definition definition) {
    authorizer_.require(principal, Right::Administer, ObjectKind::QueueManager, env_.name);
    requireSound(definition);
    definition.markAltered(env_.wallNow());
    journal_.write(record::security, keyOf(definition), definition.encode());
    changed(entries_[keyOf(definition)] = definition, false);
}

void Security::remove(const Principal& principal, const Definition& like) {
    authorizer_.require(principal, Right::Administer, ObjectKind::QueueManager, env_.name);
    const std::string key = keyOf(like);
    if (const auto removed = entries_.extract(key)) {
        journal_.erase(record::security, key);
        changed(removed.mapped(), true);
    }
}

void Security::forgetObject(ObjectKind kind, std::string_view name) {
    for (const Definition* record : startingWith(keyFrom(ObjectKind::AuthorityRecord, {objectTypeOf(kind)}))) {
        if (record->name == name) {
            remove({.isSystem = true}, *record);
        }
    }
}

void Security::restore() {
    for (const Record& stored : journal_.takeRecovered(record::security)) {
        const Definition definition = Definition::decode(stored.value);
        entries_[keyOf(definition)] = definition;
    }
}

std::vector<std::string> Security::groupsOf(std::string_view user) const {
    const Definition* known = findUser(user);
    return known != nullptr ? itemsOf(known->text(Attr::GROUPS)) : std::vector<std::string>();
}

bool Security::isAdministrator(std::string_view user) const {
    // The second name is what scripts from Windows use.
    return user == administrators || user == "MUSR_MQADMIN" || std::ranges::count(groupsOf(user), administrators) > 0;
}

bool Security::grants(std::string_view entityType, std::string_view entity, Right right, ObjectKind kind,
                      std::string_view name) const {
    const Definition* closest = nullptr;
    for (const Definition* record :
         startingWith(keyFrom(ObjectKind::AuthorityRecord, {objectTypeOf(kind), entityType, entity}))) {
        if (record->name == "@class") {
            if (right == Right::Create && hasAuthority(*record, right)) {
                return true;
            }
        } else if ((kind == ObjectKind::QueueManager || matchesProfile(record->name, name)) &&
                   (closest == nullptr || specificityOf(record->name) > specificityOf(closest->name))) {
            closest = record;
        }
    }
    return closest != nullptr && hasAuthority(*closest, right);
}

bool Security::allows(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const {
    if (principal.isUnrestricted || isAdministrator(principal.user)) {
        return true;
    }
    if (right == Right::Administer) {
        return false;
    }
    if (kind == ObjectKind::Subscription) { // SYSTEM.DEFAULT.SUB, which has no topic to take authority from
        return right == Right::Display && allows(principal, right, ObjectKind::QueueManager, env_.name);
    }
    // The creator of a dynamic queue may use and delete it, but may not alter it or set a message's context.
    const Definition* queue = isQueue(kind) ? objects_.find(kind, name) : nullptr;
    if (queue != nullptr && !principal.user.empty() && queue->state.rare->creator == principal.user &&
        right != Right::SetIdentity && right != Right::SetContext && right != Right::Change) {
        return true;
    }
    return grants("PRINCIPAL", principal.user, right, kind, name) ||
           std::ranges::any_of(groupsOf(principal.user),
                               [&](const std::string& group) { return grants("GROUP", group, right, kind, name); });
}

} // namespace orchard::core
