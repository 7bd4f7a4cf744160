#include "messages/subscription_lookup.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <wire/bytes.hpp>
#include <wire/subscription_name.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace orchard::cli {
namespace {

/// Returns one reply for each subscription that matches.
std::vector<admin::Reply> display(MqscClient& client, const std::string& which) {
    const admin::Reply reply = client.run("DISPLAY SUB" + which + " DEST DESTQMGR TOPICOBJ");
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
    std::vector<admin::Reply> found = display(client, "('JMS:*')");
    const auto hasAnchor = [&](const admin::Reply& each) { return each.field("SUB").ends_with(anchored); };
    const bool anyHasAnchor = std::ranges::any_of(found, hasAnchor);
    std::erase_if(found, [&](const admin::Reply& each) {
        const std::string whole = each.field("SUB");
        return anyHasAnchor ? !hasAnchor(each)
                            : !whole.ends_with(ending) && !whole.ends_with(ending + each.field("TOPICOBJ"));
    });
    return found;
}

} // namespace

admin::Reply findSubscription(MqscClient& client, const jms::ConnectionFactory& factory, const std::string& name) {
    std::vector<admin::Reply> found = display(client, "(" + admin::quoted(name) + ")");
    std::erase_if(found, [&](const admin::Reply& each) { return each.field("SUB") != name; }); // It may end in a `*`.
    if (found.empty()) {
        found = findByJmsName(client, factory, name);
    }
    if (constexpr std::size_t idDigits = 48; found.empty() && name.size() == idDigits && wire::fromHex(name)) {
        found = display(client, " SUBID(" + name + ")");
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
    return found.front();
}

} // namespace orchard::cli
