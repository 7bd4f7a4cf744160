#pragma once

#include "clients/dialect.hpp"

namespace orchard::server {

/// Answers the XA calls of one conversation.
class XaCalls {
public:
    /// Throws wire::WireError.
    void carryOut(Conversation& conversation, const wire::Segment& segment);

private:
    /// Up to `most` more of the branches that are in doubt.
    std::vector<wire::xa::Xid> recover(Conversation& conversation, std::int32_t most, std::int32_t flags);

    /// The last XID that a recovery scan has given.
    std::string scanned_;
};

} // namespace orchard::server
