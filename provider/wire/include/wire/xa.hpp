#pragma once

#include "wire/bytes.hpp"

/// The calls of X/Open XA. Their call header has the return code, the flags and the resource manager's number in
/// place of the completion code, the reason and the handle.
namespace orchard::wire::xa {

namespace flag {
constexpr std::int32_t join = 0x200000, startScan = 0x1000000, suspend = 0x2000000, success = 0x4000000,
                       resume = 0x8000000, fail = 0x20000000, onePhase = 0x40000000;
}

enum class Code : std::int32_t {
    Ok = 0,
    ReadOnly = 3,
    HeuristicRollback = 6,
    HeuristicCommit = 7,
    RolledBack = 100,
    Error = -3,
    UnknownXid = -4,
    Invalid = -5,
    Protocol = -6,
    Unavailable = -7,
    DuplicateXid = -8,
    Outside = -9,
};

/// Names one branch of a global transaction.
struct Xid {
    std::int32_t format = 0;
    std::string transaction;
    std::string branch;

    /// Throws WireError.
    static Xid read(Reader& reader);
    void write(Writer& writer) const;
    bool isValid() const;
    /// Its three parts in hexadecimal, with full stops between them.
    std::string text() const;
};

} // namespace orchard::wire::xa
