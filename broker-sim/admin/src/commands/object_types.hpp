#pragma once

#include "commands/job.hpp"

#include <span>

namespace orchard::admin {

/// One row gives a kind of object its DEFINE, ALTER, DELETE and DISPLAY, and its place in the dump.
struct ObjectType {
    core::ObjectKind kind;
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
    /// For a type that shares its word with another: the parameter and value that choose it.
    std::pair<std::string_view, std::string_view> when = {};
};

/// In an order in which the objects can be defined.
std::span<const ObjectType> objectTypes();
const ObjectType& typeOf(core::ObjectKind kind);
/// Each type of channel has its own.
std::string_view defaultObjectOf(const ObjectType& type, std::string_view channelType);

/// Throws core::Refusal unless there is an object of just this kind.
const core::Definition& requireObject(const Job& job, core::ObjectKind kind, std::string_view name);
core::Refusal notFound(std::string_view noun, std::string_view name);

/// The attributes that a command may set, without the read-only ones.
core::Definition settableCopy(const core::Definition& original, std::string name);
/// Sets the command's attributes. Throws core::Refusal for one that is unsupported or does not apply.
void applyAttributes(const Request& request, core::Definition& definition);
/// As in "Orchard queue created", and a notice if some of the command's attributes have no effect.
Reply confirmation(const Job& job, const ObjectType& type, int number, std::string_view done);
/// The reply when a start-up script defines an object that already exists.
Reply skippedAsExisting(const ObjectType& type, std::string_view name);

} // namespace orchard::admin
