#pragma once

#include "wire/reason.hpp"

#include <stdexcept>

namespace orchard::core {

using wire::Reason;

/// An operation that was not carried out and changed nothing. The text names the object and the cause.
class Refusal : public std::runtime_error {
public:
    Refusal(Reason reason, const std::string& text) : runtime_error(text), reason_(reason) {}
    Reason reason() const { return reason_; }

private:
    Reason reason_;
};

} // namespace orchard::core
