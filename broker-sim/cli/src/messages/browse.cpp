#include "client_commands.hpp"
#include "exit.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <orchard/jms.hpp>
#include <wire/subscription_name.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace orchard::cli {
namespace {

/// Returns one reply for each subscription that matches.
std::vector<admin::Reply> display(MqscClient& client, const std::string& pattern) {
    const admin::Reply reply = client.run("DISPLAY SUB(" + admin::quoted(pattern) + ") DEST DESTQMGR TOPICOBJ");
    if (!reply.succeeded() && reply.reason != wire::Reason::NoSubscription) {
        throw std::runtime_error{api::joined(api::split(reply.text(), "\n"), " ")};
    }
    std::vector<admin::Reply> objects;
    for (const admin::Record& record : reply.records) {
        if (!record.fields.empty()) {
            objects.push_back({{record}});
        }
    }
    return objects;
}

/// Finds subscriptions named `JMS:<queue manager>:<client id>:<name>`, with or without a BROKERPUBQ at the end.
std::vector<admin::Reply> findByJmsName(MqscClient& client, const jms::ConnectionFactory& factory,
                                        const std::string& name) {
    const std::string clientId = factory.getProperty("CLIENTID");
    const std::string spelt = wire::jmsSubscriptionName("", clientId, name, true);
    const std::string ending = spelt.substr(clientId.empty() ? spelt.rfind(':') : std::string_view("JMS:").size());
    const std::string anchored = ending + factory.getProperty("BROKERPUBQ");
    std::vector<admin::Reply> found = display(client, "JMS:*");
    const auto hasAnchor = [&](const admin::Reply& each) { return each.field("SUB").ends_with(anchored); };
    const bool anyHasAnchor = std::ranges::any_of(found, hasAnchor);
    std::erase_if(found, [&](const admin::Reply& each) {
        const std::string whole = each.field("SUB");
        return anyHasAnchor ? !hasAnchor(each)
                            : !whole.ends_with(ending) && !whole.ends_with(ending + each.field("TOPICOBJ"));
    });
    return found;
}

/// The queue of a subscription, given by its whole name or by the name that a JMS program has for it. The factory's
/// CLIENTID and BROKERPUBQ choose between subscriptions that have the same JMS name.
jms::Queue findSubscriptionQueue(const jms::ConnectionFactory& factory, const std::string& name) {
    MqscClient client{factory};
    std::vector<admin::Reply> found = display(client, name);
    std::erase_if(found, [&](const admin::Reply& each) { return each.field("SUB") != name; }); // It may end in a `*`.
    if (found.empty()) {
        found = findByJmsName(client, factory, name);
    }
    if (found.empty()) {
        throw std::runtime_error{"there is no subscription " + api::quote(name) +
                                 " that this user may display; DISPLAY SUB(*) lists them"};
    }
    if (found.size() > 1) {
        throw std::runtime_error{fmt::format(
            "{} subscriptions are called {}, such as {} and {}; give a whole name, or --client-id", found.size(),
            api::quote(name), api::quote(found[0].field("SUB")), api::quote(found[1].field("SUB")))};
    }
    jms::Queue queue{found.front().field("DEST")};
    queue.setProperty("QMANAGER", found.front().field("DESTQMGR"));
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
