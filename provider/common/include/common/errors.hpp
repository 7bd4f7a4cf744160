#pragma once

#include <wire/reason.hpp>

#include <fmt/core.h>

#include <exception>
#include <string>

namespace orchard::common {

using wire::Reason;

/// The kind of JMSException that stands for the reason, whose number and name are added to the text.
std::exception_ptr failure(Reason reason, const std::string& text, std::exception_ptr cause = {});

[[noreturn]] inline void fail(Reason reason, const std::string& text) {
    std::rethrow_exception(failure(reason, text));
}

/// The same, with a text that fmt builds.
template <class First, class... Rest>
[[noreturn]] void fail(Reason reason, fmt::format_string<First, Rest...> text, First&& first, Rest&&... rest) {
    fail(reason, fmt::format(text, std::forward<First>(first), std::forward<Rest>(rest)...));
}

/// Thrown when the socket is lost during a call. It never leaves the provider.
struct Interrupted {};

/// Runs `step`. Returns false if the socket was lost meanwhile.
bool completes(auto step) try {
    step();
    return true;
} catch (const Interrupted&) {
    return false;
}

} // namespace orchard::common
