#pragma once

#include <wire/reason.hpp>

#include <exception>
#include <string>

namespace orchard::common {

using wire::Reason;

/// The kind of JMSException that stands for the reason, whose number and name are added to the text.
std::exception_ptr failure(Reason reason, const std::string& text, std::exception_ptr cause = {});

[[noreturn]] inline void fail(Reason reason, const std::string& text) {
    std::rethrow_exception(failure(reason, text));
}

/// The link broke under a call. It never leaves the provider.
struct Interrupted {};

} // namespace orchard::common
