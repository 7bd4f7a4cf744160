#pragma once

#include "core/authority.hpp"

#include <optional>

namespace orchard::core {

class QueueManager;

/// Users, authority records and channel rules. Only administrators change them. Methods throw Refusal.
///
/// Each is a Definition. A record's name is its profile, and a rule's its channel profile, so names repeat; what tells
/// two apart is given by keyOf().
class Security : public Authority {
public:
    static constexpr const char* recordKind = "security";
    /// The group of the administrators, and the name of a user who is always one.
    static constexpr std::string_view administrators = "mqm";
    /// Who a client is that has proved no name.
    static constexpr std::string_view anonymous = "nobody";

    explicit Security(QueueManager& manager) : manager_(manager) {}

    static std::string keyOf(const Definition& definition);
    const Definition* find(const Definition& like) const;
    const Definition* findUser(std::string_view name) const { return find({ObjectKind::User, std::string(name), {}}); }
    std::vector<const Definition*> list(ObjectKind kind) const;

    /// Adds it, or replaces the one with the same key.
    void set(const Principal& principal, Definition definition);
    void remove(const Principal& principal, const Definition& like);
    /// Removes the records that name just this object, so that a later namesake starts without them.
    void forgetObject(ObjectKind kind, std::string_view name);
    void restore(Definition definition);

    bool allows(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const override;
    bool isAdministrator(std::string_view user) const;
    std::vector<std::string> groupsOf(std::string_view user) const;

private:
    using Entries = std::map<std::string, Definition, std::less<>>;
    std::vector<const Definition*> startingWith(const std::string& prefix) const;
    bool grants(std::string_view entityType, std::string_view entity, Right right, ObjectKind kind,
                std::string_view name) const;

    QueueManager& manager_;
    Entries entries_;
};

/// Throws Refusal if a user, record, rule or channel has a security setting that could never work.
void requireSound(const Definition& definition);

/// An authority profile: `?` is one character, `*` any part of one qualifier, and `**` any number of qualifiers.
bool matchesProfile(std::string_view profile, std::string_view name);
/// A channel rule's profile, in which `*` is any run of characters.
bool matchesChannelProfile(std::string_view profile, std::string_view channel);

/// The items of a list in the canonical form of Definition.
std::vector<std::string> itemsOf(std::string_view list);
std::string listOf(const std::vector<std::string>& items);

/// The keyword that grants it in an authority record. Empty for Right::Administer.
std::string_view keywordOf(Right right);
std::optional<Right> rightNamed(std::string_view keyword);
/// The single authorities that keywords such as ALLMQI stand for on this OBJTYPE, sorted. Throws Refusal for one that
/// does not apply to it.
std::vector<std::string> expandAuthorities(std::string_view keywords, std::string_view objectType);
/// Its OBJTYPE in an authority record.
std::string_view objectTypeOf(ObjectKind kind);

} // namespace orchard::core
