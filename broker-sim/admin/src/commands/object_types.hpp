#pragma once

#include "commands/job.hpp"

namespace orchard::admin {

/// One row gives a kind of object its DEFINE, ALTER, DELETE and DISPLAY, and its place in the dump.
struct ObjectType {
    ObjectKind kind;
    /// In commands.
    std::string_view word;
    /// In displays, the heading of its name.
    std::string_view key;
    /// In messages.
    std::string_view noun;
    /// The object from which DEFINE copies the attributes that it is not given.
    std::string_view defaultObject;
    /// Message numbers.
    int created, changed, deleted, displayed;
    /// An attribute that DEFINE must be given.
    std::string_view required = {};
    /// For a type that shares its word with another.
    When when = {};
};

/// In an order in which the objects can be defined.
std::span<const ObjectType> objectTypes();
const ObjectType& typeOf(ObjectKind kind);
/// Each type of channel has its own.
std::string_view defaultObjectOf(const ObjectType& type, std::string_view channelType);

/// The attributes, beside TYPE, that a channel rule of its type has.
std::vector<Attr> parametersOf(const Definition& rule);

/// Throws core::Refusal unless there is an object of just this kind.
const Definition& requireObject(const Job& job, ObjectKind kind, std::string_view name);
/// The one that START or STOP names, or else the default object, if the user may control it.
const Definition& objectToControl(const Job& job, ObjectKind kind);
Refusal notFound(std::string_view noun, std::string_view name);

/// The attributes that a command may set, without the read-only ones.
Definition settableCopy(const Definition& original, std::string name);
/// Sets the command's attributes. Throws core::Refusal for one that is unsupported or does not apply.
void applyAttributes(const Request& request, Definition& definition);
/// As in "Orchard queue created", and a notice if some of the command's attributes have no effect.
Reply confirmation(const Job& job, const ObjectType& type, int number, std::string_view done);
/// The reply when a start-up script defines an object that already exists.
Reply skippedAsExisting(const ObjectType& type, std::string_view name);

// DEFINE, ALTER and DELETE of the objects that core::Objects keeps.
Reply defineObject(const Job& job, const ObjectType& type);
Reply alterObject(const Job& job, const ObjectType& type);
Reply deleteObject(const Job& job, const ObjectType& type);
/// What DEFINE starts from: the object that LIKE names, or else the type's default object as it is now.
Definition templateFor(const Job& job, const ObjectType& type);

} // namespace orchard::admin
