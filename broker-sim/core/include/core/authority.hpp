#pragma once

#include "core/definition.hpp"

namespace orchard::core {

/// On whose behalf an operation is made.
struct Principal {
    std::string user;
    /// The queue manager itself, or whoever started it.
    bool isSystem = false;
    /// Came in while authentication was off: it may do everything, and its name is only what it says.
    bool isUnrestricted = false;
};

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

/// Decides who may do what. Every operation asks it, through QueueManager::authorize.
class Authority {
public:
    virtual ~Authority() = default;
    virtual bool allows(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const = 0;
};

} // namespace orchard::core
