#pragma once

#include "core/objects/attributes.hpp"

/// What a program needs to know to write MQSC for its user.
namespace orchard::admin {

/// A type of object that DEFINE or ALTER takes. Channels have one for each CHLTYPE.
struct DefinableType {
    core::ObjectKind kind;
    /// In commands, as QLOCAL.
    std::string_view word;
    /// Empty unless it is a channel.
    std::string channelType;
    /// The object from which DEFINE copies the attributes that it is not given.
    std::string_view defaultObject;
    /// An attribute that DEFINE must be given; may be empty.
    std::string_view required;
    /// Those that a command may set, in the order of the table.
    std::vector<const core::Attribute*> attributes;
};

const std::vector<DefinableType>& definableTypes();

/// The attributes that a topic takes from the objects above it, as DISPLAY TPSTATUS shows them.
const std::vector<const core::Attribute*>& inheritedTopicAttributes();

/// What a domain takes, as in "0 to 9, ASPARENT".
std::string describeValues(const core::Domain& domain);

} // namespace orchard::admin
