#pragma once

#include "language/form.hpp"

/// The PCF commands, each as the MQSC command that it stands for. The attribute table has the numbers of attributes.
namespace orchard::admin {

/// An option or heading of MQSC, as PCF knows it.
struct Term {
    enum class Shape : std::uint8_t {
        Value,
        Flag,    ///< an option that is given by its name alone, for the keyword YES
        Bits,    ///< a list of keywords whose numbers are added up
        Time,    ///< written with full stops
        Pair,    ///< two numbers, which are -1 if it is blank
        Default, ///< an option that MQSC lacks. Only its first keyword is accepted.
    };

    std::string_view name;
    core::MqNumbers mq;
    Shape shape = Shape::Value;
};

struct PcfCommand {
    std::int32_t code = 0;
    /// The object type QUEUE of DEFINE, ALTER and DELETE stands for that of the queue.
    std::string_view title;
    /// Those whose attributes it sets or shows.
    core::Kinds kinds = 0;
    /// The parameter with the name in parentheses, or 0.
    std::int32_t name = 0;
    /// The parameter that lists the wanted attributes, or 0.
    std::int32_t selection = 0;
    std::vector<Term> options;
    /// They go before attributes of the same name.
    std::vector<Term> headings;
    /// If there are any, all rows go into one response, which has a list for each of these.
    std::vector<Term> lists;
    /// What MQ answers when there is no such object or status.
    wire::Reason ifNone = wire::Reason::UnknownObjectName;

    std::string_view verb() const { return title.substr(0, title.find(' ')); }
    std::string_view object() const { return title.substr(title.find(' ') + 1); }
    bool showsRows() const { return !headings.empty(); }
};

const std::vector<PcfCommand>& pcfCommands();
/// Of the PCF command that does what the form does, or 0.
std::int32_t codeOf(const Form& form);

} // namespace orchard::admin
