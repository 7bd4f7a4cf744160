#include "client_commands.hpp"
#include "exit.hpp"
#include "messages/subscription_lookup.hpp"
#include "streams.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::cli {
namespace {

void requireSuccess(const admin::Reply& reply) {
    if (!reply.succeeded()) {
        throw std::runtime_error{api::joined(api::split(reply.text(), "\n"), " ")};
    }
}

std::string sentencesOf(const admin::Reply& row, std::string_view between) {
    const std::string advice = admin::printable(row.field("ADVICE"));
    return admin::printable(row.field("FINDING")) + (advice.empty() ? "" : std::string(between) + advice);
}

void explainSubscription(MqscClient& client, const std::string& id) {
    const admin::Reply reply = client.run("EXPLAIN SUB SUBID(" + id + ")");
    requireSuccess(reply);
    for (const admin::Record& record : reply.records) {
        const admin::Reply row{{record}};
        writeOut(fmt::format("{}: {}\n", row.field("CAUSE"), sentencesOf(row, "\n    ")));
    }
}

/// Lines under a title. Only so many are kept.
struct Section {
    const char* title;
    std::size_t most = SIZE_MAX;
    std::size_t count = 0;
    std::string lines;

    void add(const admin::Reply& row) {
        if (count++ < most) {
            const std::string name = row.field("SUB");
            lines += fmt::format("    {}: {}\n", admin::printable(name.empty() ? row.field("SUBID") : name),
                                 sentencesOf(row, " "));
        }
    }
    std::string text() const {
        return count == 0 ? ""
                          : fmt::format("{}:\n{}{}", title, lines,
                                        count > most ? fmt::format("    and {} more\n", count - most) : "");
    }
};

void explainTopic(MqscClient& client, const std::string& topic) {
    Section getting{"These would get it"};
    Section refusing{"These would not"};
    Section unrelated{"These have other topics", 10};
    const auto sort = [&](const admin::Reply& part) {
        for (const admin::Record& record : part.records) {
            const admin::Reply row{{record}};
            (row.field("GETS") != "NO" ? getting : row.field("CAUSE") != "TOPIC" ? refusing : unrelated).add(row);
        }
    };
    const admin::Reply rest = client.run("EXPLAIN TOPICSTR(" + admin::quoted(topic) + ")", sort);
    if (rest.reason != wire::Reason::NoSubscription) {
        requireSuccess(rest);
        sort(rest);
    }
    writeOut((getting.count == 0 ? "Nobody would get it.\n" : getting.text()) + refusing.text() + unrelated.text());
}

} // namespace

void explain(const ExplainOptions& options) {
    if (options.subscription.empty() && options.topic.empty()) {
        throw UsageError{"give a SUBSCRIPTION, or --topic STRING"};
    }
    const jms::ConnectionFactory factory = options.connection.queueManagerFactory();
    MqscClient client{factory};
    if (!client.isOrchard()) {
        throw std::runtime_error{"only Orchard's queue manager can explain; on this one, use DISPLAY SBSTATUS"};
    }
    if (options.topic.empty()) {
        explainSubscription(client, findSubscription(client, factory, options.subscription).field("SUBID"));
    } else {
        constexpr std::string_view scheme = "topic://";
        explainTopic(client, options.topic.substr(options.topic.starts_with(scheme) ? scheme.size() : 0));
    }
}

} // namespace orchard::cli
