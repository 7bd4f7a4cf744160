#include "messages.hpp"

namespace orchard::admin {
namespace {

using wire::Reason;

constexpr int otherError = 8101;
constexpr std::pair<Reason, int> numbersOfReasons[] = {
    {Reason::NotAuthorized, 8135},    {Reason::QNotEmpty, 8143},           {Reason::UnknownObjectName, 8147},
    {Reason::ObjectInUse, 8148},      {Reason::SubscriptionInUse, 8148},   {Reason::ObjectAlreadyExists, 8150},
    {Reason::SubAlreadyExists, 8150}, {Reason::ObjectTypeError, 8151},     {Reason::QTypeError, 8151},
    {Reason::NoSubscription, 8464},   {Reason::TopicStringNotFound, 8472}, {Reason::FunctionNotSupported, NotSupported},
};

int numberOf(Reason reason) {
    const auto* found = std::ranges::find(numbersOfReasons, reason, &std::pair<Reason, int>::first);
    return found != std::end(numbersOfReasons) ? found->second : otherError;
}

Record record(int number, char severity, std::string_view text) {
    constexpr int firstOfMq = 1000;
    return {fmt::format("{}{:04}{}: {}", number < firstOfMq ? "ORC" : "AMQ", number, severity, printable(text)), {}};
}

/// The end of a long command is enough to find the place.
std::string excerpt(std::string_view command, std::size_t end) {
    constexpr std::size_t longest = 200;
    command = command.substr(0, end);
    return command.size() <= longest ? printable(command) : "..." + printable(command.substr(command.size() - longest));
}

} // namespace

Record information(int number, std::string_view text) {
    return record(number, 'I', text);
}

Record notice(OwnMessage number, std::string_view text) {
    return record(number, 'W', text);
}

Reply success(int number, std::string_view text, std::vector<Field> fields) {
    return {{{information(number, text).text, std::move(fields)}}};
}

Reply withDestroyed(Reply reply, std::size_t messages) {
    if (messages > 0) {
        reply.records.push_back(information(
            Destroyed, fmt::format("{} {} deleted.", messages, messages == 1 ? "message was" : "messages were")));
    }
    return reply;
}

Reply failure(const core::Refusal& refusal, int number) {
    number = number != 0 ? number : numberOf(refusal.reason());
    std::string text = refusal.what();
    if (text.ends_with('.')) {
        text.pop_back();
    }
    if (number == otherError) {
        text = fmt::format("Error ({:X}) has occurred: {}", static_cast<unsigned>(refusal.reason()), text);
    }
    return {{record(number, 'E', fmt::format("{} ({}).", text, wire::describe(refusal.reason())))}, refusal.reason()};
}

Reply failure(const SyntaxError& error, std::string_view command) {
    Record place = information(8405, "Syntax error at or near the end of this part of the command:");
    place.text += '\n' + excerpt(command, error.end());
    return {{place, record(error.kind(), 'E', error.what())}, Reason::CommandFailed};
}

core::Refusal notYetSupported(const std::string& what) {
    return {Reason::FunctionNotSupported, what + " is not yet supported, so nothing was changed"};
}

} // namespace orchard::admin
