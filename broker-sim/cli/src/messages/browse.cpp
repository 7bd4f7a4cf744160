#include "client_commands.hpp"
#include "exit.hpp"
#include "messages/subscription_lookup.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <orchard/jms.hpp>

#include <fmt/core.h>

namespace orchard::cli {
namespace {

jms::Queue findSubscriptionQueue(const jms::ConnectionFactory& factory, const std::string& name) {
    MqscClient client{factory};
    const admin::Reply subscription = findSubscription(client, factory, name);
    jms::Queue queue{subscription.field("DEST")};
    queue.setProperty("QMANAGER", subscription.field("DESTQMGR"));
    return queue;
}

std::string row(std::string_view name, std::string_view value) {
    return fmt::format("  {:<25} {}\n", name, value);
}

/// Everything from the message is escaped as in JSON, so that it cannot disturb the listing or the terminal.
std::string describe(const jms::Message& message, std::size_t number) {
    std::string text = fmt::format("message {}\n", number);
    for (const NamedValues& values : {descriptorOf(message), propertiesOf(message)}) {
        for (const auto& [name, value] : values) {
            const std::string quotedName = toJson(jms::Value{name});
            text += row(quotedName.substr(1, quotedName.size() - 2), toJson(value));
        }
    }
    const std::string body = plainBody(message);
    if (message.is<jms::BytesMessage>() || message.is<jms::ObjectMessage>()) {
        return text + row("body in base64", toBase64(body));
    }
    return text + row("body", message.is<jms::TextMessage>() ? toJson(jms::Value{body}) : body);
}

} // namespace

void browse(const BrowseOptions& options) {
    if (options.queue.empty() && options.subscription.empty()) {
        throw UsageError{"give a QUEUE, or --subscription NAME"};
    }
    const bool isQueue = options.subscription.empty();
    const jms::ConnectionFactory factory =
        isQueue ? options.connection.factory() : options.connection.queueManagerFactory();
    jms::Queue queue =
        isQueue ? options.connection.queue(options.queue) : findSubscriptionQueue(factory, options.subscription);
    if (factory.getProperty("PROVIDER") == "mq") { // Only MQ's messages have a descriptor.
        queue.setProperty("MDREAD", true);
    }
    const jms::Session session = factory.createConnection().createSession();
    std::size_t count = 0;
    for (const jms::Message& message : session.createBrowser(queue, options.selector)) {
        ++count;
        writeOut((options.json ? messageToJson(message) : describe(message, count)) + "\n");
    }
    if (!options.json) {
        writeOut(fmt::format("{} message{}\n", count, count == 1 ? "" : "s"));
    }
}

} // namespace orchard::cli
