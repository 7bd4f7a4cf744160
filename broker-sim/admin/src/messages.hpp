#pragma once

#include "admin/lexer.hpp"
#include "admin/reply.hpp"
#include "core/base/refusal.hpp"

namespace orchard::admin {

/// Messages that MQ has no number for. They are shown with the prefix ORC instead of AMQ.
enum OwnMessage {
    NoEffect = 1,
    NotSupported,
    Skipped,
    RetainedCleared,
    Moved,
    UserChanged,
    UserShown,
    Replayed,
    Destroyed,
    Unusable,
    Explained,
    NoUser,
    Transaction
};

Record information(int number, std::string_view text);
Record notice(OwnMessage number, std::string_view text);
Reply success(int number, std::string_view text, std::vector<Field> fields = {});

/// Adds to a command's reply how many messages it has destroyed, if any.
Reply withDestroyed(Reply reply, std::size_t messages);

/// With the message number that goes with the reason, unless one is given.
Reply failure(const core::Refusal& refusal, int number = 0);
/// Shows the command up to the fault.
Reply failure(const SyntaxError& error, std::string_view command);

/// `what` starts a sentence, as in "SET CHLAUTH".
core::Refusal notYetSupported(const std::string& what);

} // namespace orchard::admin
