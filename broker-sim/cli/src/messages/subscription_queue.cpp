#include "messages/subscription_queue.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <wire/subscription_name.hpp>

#include <algorithm>

namespace orchard::cli {
namespace {

/// One displayed object each.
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

/// Those called `JMS:<queue manager>:<client id>:<name>`, with or without an anchor at the end.
std::vector<admin::Reply> findByJmsName(MqscClient& client, const jms::ConnectionFactory& factory,
                                        const std::string& name) {
    const std::string clientId = factory.getProperty("CLIENTID");
    const std::string spelt = wire::jmsSubscriptionName("", clientId, name, true);
    const std::string ending = spelt.substr(clientId.empty() ? spelt.rfind(':') : std::string_view("JMS:").size());
    const std::string anchored = ending + factory.getProperty("BROKERPUBQ");
    std::vector<admin::Reply> found = display(client, "JMS:*");
    const auto lacks = [](const admin::Reply& each, const std::string& end) {
        return !each.field("SUB").ends_with(end);
    };
    if (std::ranges::all_of(found, [&](const admin::Reply& each) { return lacks(each, anchored); })) {
        std::erase_if(found, [&](const admin::Reply& each) {
            return lacks(each, ending) && lacks(each, ending + each.field("TOPICOBJ"));
        });
    } else {
        std::erase_if(found, [&](const admin::Reply& each) { return lacks(each, anchored); });
    }
    return found;
}

} // namespace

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
        throw std::runtime_error{std::to_string(found.size()) + " subscriptions are called " + api::quote(name) +
                                 ", such as " + api::quote(found[0].field("SUB")) + " and " +
                                 api::quote(found[1].field("SUB")) + "; give a whole name, or --client-id"};
    }
    jms::Queue queue{found.front().field("DEST")};
    queue.setProperty("QMANAGER", found.front().field("DESTQMGR"));
    return queue;
}

} // namespace orchard::cli
