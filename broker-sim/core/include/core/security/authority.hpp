#pragma once

#include "core/base/peer.hpp"
#include "core/objects/definition.hpp"

namespace orchard::core {

enum class Right {
    Connect,
    Put,
    Get,
    Browse,
    Inquire,
    Set,
    SetIdentity,
    SetContext,
    Publish,
    Subscribe,
    Resume,
    Display,
    Create,
    Change,
    Delete,
    Clear,
    Control,
    /// Deciding who may do what. No record grants it: it belongs to the administrators.
    Administer
};

/// Decides who may do what. Every operation asks it, through Authorizer.
class Authority {
public:
    virtual ~Authority() = default;
    virtual bool allows(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const = 0;
};

/// The keyword that grants it in an authority record. Empty for Right::Administer.
std::string_view keywordOf(Right right);
std::optional<Right> rightNamed(std::string_view keyword);
/// The single authorities that keywords such as ALLMQI stand for on this OBJTYPE, sorted. Throws Refusal for one that
/// does not apply to it.
std::vector<std::string> expandAuthorities(std::string_view keywords, std::string_view objectType);
/// Its OBJTYPE in an authority record.
std::string_view objectTypeOf(ObjectKind kind);

} // namespace orchard::core
