#pragma once

#include "commands/object_types.hpp"

/// DEFINE, ALTER and DELETE of the objects that core::Objects keeps.
namespace orchard::admin {

Reply defineObject(const Job& job, const ObjectType& type);
Reply alterObject(const Job& job, const ObjectType& type);
Reply deleteObject(const Job& job, const ObjectType& type);

/// What DEFINE starts from: the object that LIKE names, or else the type's default object as it is now.
core::Definition templateFor(const Job& job, const ObjectType& type);

constexpr Option like{"LIKE", aName};
constexpr Option replace{"REPLACE", aFlag, true};

} // namespace orchard::admin
