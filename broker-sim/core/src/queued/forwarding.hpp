#pragma once

#include "core/context.hpp"
#include "core/entry.hpp"
#include "wire/rfh2.hpp"

/// What sets a queued subscriber's copy of a publication apart.
namespace orchard::core::queued {

/// Writes the psc folder that makes it a Publish command. `folders` are the publication's own. Throws WireError.
void appendCommandFolder(wire::Rfh2Writer& header, std::string& out, std::string_view topic, const Stamp& stamp,
                         wire::Folders folders);

/// Persistence belongs to a message and not to its entries, so a copy that differs in it is a message of its own.
MessageRef withPersistence(Context& context, const MessageRef& original, bool persistent);

} // namespace orchard::core::queued
