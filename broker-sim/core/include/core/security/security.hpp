#pragma once

#include "core/objects/objects.hpp"
#include "core/security/authorizer.hpp"

namespace orchard::core {

/// Users, authority records and channel rules. Only administrators change them. Methods throw Refusal.
///
/// Each is a Definition. A record's name is its profile, and a rule's its channel profile, so names repeat; what tells
/// two apart is given by keyOf().
class Security : public Authority {
public:
    /// The group of the administrators, and the name of a user who is always one.
    static constexpr std::string_view administrators = "mqm";

    Security(const Environment& env, Journal& journal, const Objects& objects, const Authorizer& authorizer)
        : env_(env), journal_(journal), objects_(objects), authorizer_(authorizer) {}

    static std::string keyOf(const Definition& definition);
    const Definition* find(const Definition& like) const { return api::findIn(entries_, keyOf(like)); }
    const Definition* findUser(std::string_view name) const { return find({ObjectKind::User, std::string(name), {}}); }
    std::vector<const Definition*> list(ObjectKind kind) const;
    /// The next of that list after this key, or the first for an empty one, or null. For a walk that pauses.
    const Definition* after(ObjectKind kind, const std::string& key) const;

    /// Adds it, or replaces the one with the same key.
    void set(const Principal& principal, Definition definition);
    void remove(const Principal& principal, const Definition& like);
    /// Removes the records that name just this object, so that a later namesake starts without them.
    void forgetObject(ObjectKind kind, std::string_view name);
    /// Takes up the recovered records.
    void restore();

    bool allows(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const override;
    bool isAdministrator(std::string_view user) const;
    std::vector<std::string> groupsOf(std::string_view user) const;

    /// Tells of each that is set, and with `true` of each that is removed.
    Signal<const Definition&, bool> changed;

private:
    using Entries = std::map<std::string, Definition, std::less<>>;
    std::vector<const Definition*> startingWith(const std::string& prefix) const;
    bool grants(std::string_view entityType, std::string_view entity, Right right, ObjectKind kind,
                std::string_view name) const;

    const Environment& env_;
    Journal& journal_;
    const Objects& objects_;
    const Authorizer& authorizer_;
    Entries entries_;
};

/// Throws Refusal if a user, record, rule or channel has a security setting that could never work.
void requireSound(const Definition& definition);

/// An authority profile: `?` is one character, `*` any part of one qualifier, and `**` any number of qualifiers.
bool matchesProfile(std::string_view profile, std::string_view name);
/// A channel rule's profile, in which `*` is any run of characters.
bool matchesChannelProfile(std::string_view profile, std::string_view channel);

} // namespace orchard::core
