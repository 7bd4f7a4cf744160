// The commands that have the queue manager move messages itself.
#include "client_commands.hpp"
#include "exit.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <orchard/jms.hpp>

#include <fmt/core.h>

#include <iostream>

namespace orchard::cli {
namespace {

/// Pads an id to 48 hex digits. It may begin with ID: or 0x.
std::string idDigits(const std::string& option, const std::string& given) {
    constexpr std::size_t mostDigits = 48;
    std::string digits = api::upperCased(api::trimmed(given));
    digits.erase(0, digits.starts_with("ID:") || digits.starts_with("0X") ? digits.find_first_of(":X") + 1 : 0);
    if (digits.empty() || digits.size() > mostDigits || digits.size() % 2 != 0 ||
        digits.find_first_not_of("0123456789ABCDEF") != std::string::npos) {
        throw UsageError{option + " is " + api::quote(given) + "; give up to 24 bytes as pairs of hex digits"};
    }
    digits.resize(mostDigits, '0');
    return digits;
}

/// The queue's name, quoted for MQSC. If the queue names its queue manager, the factory must connect to that one.
std::string localName(const jms::Queue& queue, jms::ConnectionFactory& factory) {
    if (const std::string owner = queue.getProperty("QMANAGER"); !owner.empty()) {
        if (const std::string other = factory.getProperty("QMANAGER"); !other.empty() && other != owner) {
            throw UsageError{
                fmt::format("messages move within one queue manager, not between {} and {}", other, owner)};
        }
        factory.setProperty("QMANAGER", owner);
    }
    return admin::quoted(queue.getQueueName());
}

std::string inOneLine(const std::string& text) {
    return api::joined(api::split(text, "\n"), " ");
}

admin::Reply runCommand(const jms::ConnectionFactory& factory, std::string command, const std::string& selector) {
    if (!selector.empty()) {
        command += " SELECTOR(" + admin::quoted(selector) + ")";
    }
    admin::Reply reply = MqscClient{factory}.run(command);
    if (!reply.succeeded()) {
        throw std::runtime_error{inOneLine(reply.text())};
    }
    return reply;
}

} // namespace

void move(const MoveOptions& options) {
    jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    std::string command = "MOVE QLOCAL(" + localName(options.connection.queue(options.from), factory) + ")";
    command += " TOQLOCAL(" + localName(options.connection.queue(options.to), factory) + ") TYPE(ADD)";
    if (!options.id.empty()) {
        command += " MSGID(" + idDigits("--id", options.id) + ")";
    }
    if (!options.correlationId.empty()) {
        command += " CORRELID(" + idDigits("--correl-id", options.correlationId) + ")";
    }
    const admin::Reply reply = runCommand(factory, command, options.selector);
    std::cout << "moved " << reply.field("MOVED") << '\n';
    if (!options.id.empty() && reply.field("MOVED") == "0") {
        throw std::runtime_error{"no message with that id waits on " + options.from};
    }
}

void replay(const ReplayOptions& options) {
    jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    std::string command = "REPLAY QLOCAL(" + localName(options.connection.queue(options.queue), factory) + ")";
    if (!options.id.empty()) {
        command += " MSGID(" + idDigits("--id", options.id) + ")";
    }
    const admin::Reply reply = runCommand(factory, command, options.selector);
    std::cout << "replayed " << reply.field("REPLAYED") << '\n';
    if (reply.field("LEFT") != "0") {
        throw std::runtime_error{"left " + reply.field("LEFT") + ": " + inOneLine(reply.records.back().text)};
    }
    if (!options.id.empty() && reply.field("REPLAYED") == "0") {
        throw std::runtime_error{"no message with that id is set aside on " + options.queue};
    }
}

} // namespace orchard::cli
