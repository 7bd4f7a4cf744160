#pragma once

#include "wire/reason.hpp"

#include <fmt/core.h>
#include <stdexcept>

namespace orchard::core {

using wire::Reason;

/// An operation that was not carried out and changed nothing. The text names the object and the cause.
class Refusal : public std::runtime_error {
public:
    Refusal(Reason reason, const std::string& text) : runtime_error(text), reason_(reason) {}
    template <class First, class... Rest>
    Refusal(Reason reason, fmt::format_string<const First&, const Rest&...> text, const First& first,
            const Rest&... rest)
        : Refusal(reason, fmt::format(text, first, rest...)) {}
    Reason reason() const { return reason_; }

private:
    Reason reason_;
};

} // namespace orchard::core
