#pragma once

#include "reading/directory.hpp"
#include "writing/format.hpp"

#include <orchard/jms/destination.hpp>

namespace orchard::jndi {

Object toObject(const jms::ConnectionFactory& factory);
Object toObject(const jms::Destination& destination);

/// What to do to one file; nothing if the directory is already as it should be.
using Change = std::optional<PendingFile>;

// These work a change out, by full name. They write nothing.

/// Adds the object, or else an empty subcontext, to the nearest subcontext that a file declares or that is a folder.
Change planInsert(const Directory& directory, const std::string& name, const std::optional<Object>& object);
Change planRebind(const Directory& directory, const std::string& name, const Object& object);
Change planUnbind(const Directory& directory, const std::string& name);
/// Removes one declaration of the subcontext.
Change planDestroySubcontext(const Directory& directory, const std::string& name);

/// Locks the directory, reads it, plans, checks what would result and writes it. Returns the new directory.
std::shared_ptr<const Directory> applyChange(const std::string& path,
                                             const std::function<Change(const Directory&)>& plan);

} // namespace orchard::jndi
