// SET and DISPLAY CHLAUTH.

#include "commands/families.hpp"
#include "commands/listing.hpp"
#include "commands/object_types.hpp"
#include "commands/security.hpp"
#include "language/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orchard::admin {
namespace {

using core::Definition;
using core::itemsOf;

struct RuleType {
    std::string_view name;
    /// What a rule of this type is about, which it must be given.
    Attr subject;
    std::string_view otherParameters;
};

constexpr RuleType ruleTypes[] = {
    {"BLOCKUSER", Attr::USERLIST, "WARN,DESCR,CUSTOM"},
    {"BLOCKADDR", Attr::ADDRLIST, "WARN,DESCR,CUSTOM"},
    {"ADDRESSMAP", Attr::ADDRESS, "USERSRC,MCAUSER,CHCKCLNT,WARN,DESCR,CUSTOM"},
    {"USERMAP", Attr::CLNTUSER, "ADDRESS,USERSRC,MCAUSER,CHCKCLNT,WARN,DESCR,CUSTOM"},
    {"QMGRMAP", Attr::QMNAME, "ADDRESS,USERSRC,MCAUSER,WARN,DESCR,CUSTOM"},
    {"SSLPEERMAP", Attr::SSLPEER, "SSLCERTI,ADDRESS,USERSRC,MCAUSER,CHCKCLNT,WARN,DESCR,CUSTOM"},
};

const RuleType& ruleTypeOf(const Definition& rule) {
    return *std::ranges::find(ruleTypes, rule.text(Attr::TYPE), &RuleType::name);
}

/// Such a rule has a list of what it blocks as its subject. The others are mappings.
bool isBlockList(const Definition& rule) {
    return rule.text(Attr::TYPE).starts_with("BLOCK");
}

void requireFittingParameters(const Request& request, const Definition& rule) {
    const RuleType& type = ruleTypeOf(rule);
    const std::string label = fmt::format("TYPE({})", type.name);
    for (const auto& [name, value] : request.attributes) {
        if (name != "TYPE" && !value.empty() && std::ranges::count(parametersOf(rule), name) == 0) {
            throw misuse(fmt::format("{} does not go with {}", name, label));
        }
    }
    if (rule.text(type.subject).empty() && request.option("ACTION") != "REMOVEALL") {
        throw misuse(fmt::format("{} needs {}", label, nameOf(type.subject)));
    }
}

core::Refusal noSuchRule(const Definition& rule) {
    return notFound("channel authentication record", fmt::format("{} of TYPE({})", rule.name, rule.text(Attr::TYPE)));
}

/// The existing rule with the command's items added to its list, or taken from it.
Definition withChangedList(const Job& job, const Definition& existing, bool adds) {
    const Attr attribute = ruleTypeOf(existing).subject;
    Definition rule = existing;
    applyAttributes(job.request, rule);
    std::vector<std::string> items = itemsOf(existing.text(attribute));
    for (const std::string& item : itemsOf(rule.text(attribute))) {
        const bool wasThere = std::erase(items, item) > 0;
        if (adds) {
            items.push_back(item);
        } else if (!wasThere) {
            throw core::Refusal(core::Reason::UnknownObjectName, "{} is not in {}", item, nameOf(attribute));
        }
    }
    rule.set(attribute, core::listOf(items));
    return rule;
}

void removeAll(const Job& job, const Definition& like) {
    for (const Definition* rule : job.manager.security().list(core::ObjectKind::ChannelRule)) {
        if (rule->name == like.name && rule->is(Attr::TYPE, like.text(Attr::TYPE))) {
            job.manager.security().remove(job.principal, *rule);
        }
    }
}

Reply setRule(const Job& job) {
    job.authorizeOnManager(core::Right::Administer);
    core::Security& security = job.manager.security();
    Definition rule{core::ObjectKind::ChannelRule, job.name(), {}};
    applyAttributes(job.request, rule);
    requireFittingParameters(job.request, rule);
    const Definition* existing = security.find(rule);
    const std::string_view action = job.request.option("ACTION", "ADD");
    const bool isList = isBlockList(rule);
    if (action == "REMOVEALL") {
        removeAll(job, rule);
    } else if (action == "REMOVE" && existing == nullptr) {
        throw noSuchRule(rule);
    } else if (existing == nullptr || action == "REPLACE") {
        security.set(job.principal, std::move(rule));
    } else if (isList) {
        rule = withChangedList(job, *existing, action == "ADD");
        rule.text(ruleTypeOf(rule).subject).empty() ? security.remove(job.principal, rule)
                                                    : security.set(job.principal, rule);
    } else if (action == "REMOVE") {
        security.remove(job.principal, rule);
    } else if (job.onExisting == OnExisting::Skip) {
        return success(Skipped, "The channel authentication record already exists, and is left as it is.");
    } else {
        throw core::Refusal(core::Reason::ObjectAlreadyExists,
                            "The channel authentication record already exists; add ACTION(REPLACE)");
    }
    Reply reply = success(8877, "Orchard channel authentication record set.");
    if (!job.manager.objects().queueManager().is(Attr::CHLAUTH, "ENABLED")) {
        reply.records.push_back(notice(NoEffect, "It has no effect until ALTER QMGR CHLAUTH(ENABLED)."));
    }
    return reply;
}

Reply displayRules(const Job& job) {
    job.authorizeOnManager(core::Right::Display);
    const std::string_view match = job.request.option("MATCH", "GENERIC");
    const std::string_view type = job.request.option("TYPE", "ALL");
    Listing listing(job, 8878, "channel authentication record", false);
    for (const Definition* rule : job.manager.security().list(core::ObjectKind::ChannelRule)) {
        const bool isNamed = job.name() == rule->name || (match != "EXACT" && matchesGeneric(job.name(), rule->name)) ||
                             (match == "ALL" && core::matchesChannelProfile(rule->name, job.name()));
        if (isNamed && (type == "ALL" || rule->is(Attr::TYPE, type))) {
            const std::vector<std::string> parameters = parametersOf(*rule);
            Row row = attributesRow(*rule);
            std::erase_if(row, [&](const auto& item) {
                return item.first != "TYPE" && !item.first.starts_with("ALT") &&
                       std::ranges::count(parameters, item.first) == 0;
            });
            row["CHLAUTH"] = rule->name;
            listing.add(row);
        }
    }
    return listing.finish(notFound("channel authentication record", job.name()));
}

} // namespace

std::vector<std::string> parametersOf(const Definition& rule) {
    return itemsOf(fmt::format("{},{}", nameOf(ruleTypeOf(rule).subject), ruleTypeOf(rule).otherParameters));
}

void addChannelRuleCommands(std::vector<Form>& forms) {
    constexpr core::Domain types = oneOf("ALL BLOCKUSER BLOCKADDR ADDRESSMAP USERMAP SSLPEERMAP QMGRMAP");
    forms.push_back({.verb = "SET",
                     .object = "CHLAUTH",
                     .naming = Naming::Text,
                     .sets = core::ObjectKind::ChannelRule,
                     .options = {{"ACTION", oneOf("ADD REPLACE REMOVE REMOVEALL")}},
                     .required = {"TYPE"},
                     .run = setRule});
    forms.push_back(
        {.verb = "DISPLAY",
         .object = "CHLAUTH",
         .naming = Naming::Text,
         .options = {{"TYPE", types}, {"MATCH", oneOf("GENERIC EXACT ALL")}},
         .headings = withAttributes({{"CHLAUTH", aText, true}, {"TYPE", types, true}}, {core::ObjectKind::ChannelRule}),
         .run = displayRules});
}

} // namespace orchard::admin
