#include "exit.hpp"
#include "messages/commands.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <orchard/jms.hpp>

#include <iostream>

namespace orchard::cli {
namespace {

/// Takes the digits as browse and JMSCorrelationID show them, too.
std::string correlIdDigits(const std::string& given) {
    constexpr std::size_t mostDigits = 48;
    std::string digits = api::upperCased(api::trimmed(given));
    digits.erase(0, digits.starts_with("ID:") || digits.starts_with("0X") ? digits.find_first_of(":X") + 1 : 0);
    if (digits.empty() || digits.size() > mostDigits || digits.size() % 2 != 0 ||
        digits.find_first_not_of("0123456789ABCDEF") != std::string::npos) {
        throw UsageError{"--correl-id is " + api::quote(given) + "; give up to 24 bytes as pairs of hex digits"};
    }
    digits.resize(mostDigits, '0');
    return digits;
}

/// A queue that names its queue manager makes the connection insist on that one.
std::string localName(const jms::Queue& queue, jms::ConnectionFactory& factory) {
    if (const std::string owner = queue.getProperty("QMANAGER"); !owner.empty()) {
        if (const std::string other = factory.getProperty("QMANAGER"); !other.empty() && other != owner) {
            throw UsageError{"messages move within one queue manager, not between " + other + " and " + owner};
        }
        factory.setProperty("QMANAGER", owner);
    }
    return admin::quoted(queue.getQueueName());
}

} // namespace

void move(const MoveOptions& options) {
    jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    std::string command = "MOVE QLOCAL(" + localName(options.connection.queue(options.from), factory) + ")";
    command += " TOQLOCAL(" + localName(options.connection.queue(options.to), factory) + ") TYPE(ADD)";
    if (!options.selector.empty()) {
        command += " SELECTOR(" + admin::quoted(options.selector) + ")";
    }
    if (!options.correlationId.empty()) {
        command += " CORRELID(" + correlIdDigits(options.correlationId) + ")";
    }
    const admin::Reply reply = MqscClient{factory}.run(command);
    if (!reply.succeeded()) {
        throw std::runtime_error{api::joined(api::split(reply.text(), "\n"), " ")};
    }
    std::cout << "moved " << reply.field("MOVED") << '\n';
}

} // namespace orchard::cli
