#include "core/security.hpp"

#include "core/queue_manager.hpp"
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
    const std::string_view granted = record.text("AUTHLIST");
    return contains(granted, keywordOf(right)) || (right == Right::SetIdentity && contains(granted, "SETALL"));
}

} // namespace

std::vector<std::string> itemsOf(std::string_view list) {
    std::vector<std::string> items;
    while (!list.empty()) {
        items.emplace_back(list.substr(0, list.find(',')));
        list.remove_prefix(std::min(items.back().size() + 1, list.size()));
    }
    return items;
}

std::string listOf(const std::vector<std::string>& items) {
    std::string list;
    for (const std::string& item : items) {
        list.append(list.empty() ? "" : ",").append(item);
    }
    return list;
}

std::string Security::keyOf(const Definition& definition) {
    const auto text = [&definition](std::string_view attribute) { return definition.text(attribute); };
    switch (definition.kind) {
    case ObjectKind::AuthorityRecord:
        return keyFrom(definition.kind, {text("OBJTYPE"), text("ENTTYPE"), text("ENTITY"), definition.name});
    case ObjectKind::ChannelRule:
        return keyFrom(definition.kind, {definition.name, text("TYPE"), text("ADDRESS"), text("CLNTUSER"),
                                         text("SSLPEER"), text("SSLCERTI"), text("QMNAME")});
    default:
        return keyFrom(definition.kind, {definition.name});
    }
}

const Definition* Security::find(const Definition& like) const {
    const auto found = entries_.find(keyOf(like));
    return found != entries_.end() ? &found->second : nullptr;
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

void Security::set(const Principal& principal, Definition definition) {
    manager_.authorize(principal, Right::Administer, ObjectKind::QueueManager, manager_.name());
    requireSound(definition);
    stampAlteration(definition, manager_.context().wallNow());
    manager_.context().journal.add(Record{recordKind, keyOf(definition), definition.encode()});
    restore(definition);
    if (manager_.onObjectChange) {
        manager_.onObjectChange(definition, false);
    }
}

void Security::remove(const Principal& principal, const Definition& like) {
    manager_.authorize(principal, Right::Administer, ObjectKind::QueueManager, manager_.name());
    const std::string key = keyOf(like);
    if (const auto removed = entries_.extract(key)) {
        manager_.context().journal.add(change::EraseRecord{recordKind, key});
        if (manager_.onObjectChange) {
            manager_.onObjectChange(removed.mapped(), true);
        }
    }
}

void Security::forgetObject(ObjectKind kind, std::string_view name) {
    for (const Definition* record : startingWith(keyFrom(ObjectKind::AuthorityRecord, {objectTypeOf(kind)}))) {
        if (record->name == name) {
            remove({.isSystem = true}, *record);
        }
    }
}

void Security::restore(Definition definition) {
    std::string key = keyOf(definition);
    entries_.insert_or_assign(std::move(key), std::move(definition));
}

std::vector<std::string> Security::groupsOf(std::string_view user) const {
    const Definition* known = findUser(user);
    return known != nullptr ? itemsOf(known->text("GROUPS")) : std::vector<std::string>();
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
        return right == Right::Display && allows(principal, right, ObjectKind::QueueManager, manager_.name());
    }
    // A dynamic queue is its maker's to use and delete, but that is no licence to speak in another's name.
    const Definition* queue = isQueue(kind) ? manager_.objects().find(kind, name) : nullptr;
    if (queue != nullptr && !principal.user.empty() && queue->is("_CREATOR", principal.user) &&
        right != Right::SetIdentity && right != Right::SetContext && right != Right::Change) {
        return true;
    }
    return grants("PRINCIPAL", principal.user, right, kind, name) ||
           std::ranges::any_of(groupsOf(principal.user),
                               [&](const std::string& group) { return grants("GROUP", group, right, kind, name); });
}

} // namespace orchard::core
