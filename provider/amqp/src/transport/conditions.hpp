#pragma once

#include <common/errors.hpp>

#include <proton/condition.h>

namespace orchard::amqp {

using namespace common;

/// Artemis's code for a queue that has as many consumers as it may.
constexpr std::string_view artemisConsumerLimit = "AMQ229200";

/// An AMQP error, with the MQ reason code that means the same, so that a program handles it as it does on MQ.
struct Condition {
    explicit Condition(pn_condition_t* condition);
    /// `attempt` is as in "cannot send to X".
    std::exception_ptr failureOf(const std::string& attempt) const { return failure(reason, attempt + ": " + text); }

    Reason reason = Reason::UnexpectedError;
    /// The broker's words, and AMQP's name for the error.
    std::string text;
};

} // namespace orchard::amqp
