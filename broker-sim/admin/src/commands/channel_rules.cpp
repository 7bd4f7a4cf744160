// SET and DISPLAY CHLAUTH.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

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

void requireFittingParameters(const Request& request, const Definition& rule) {
    const RuleType& type = ruleTypeOf(rule);
    for (const auto& [id, value] : request.attributes) {
        if (id != Attr::TYPE && !value.empty() && std::ranges::count(parametersOf(rule), id) == 0) {
            throw Refusal(Reason::CommandFailed, "{} does not go with TYPE({})", nameOf(id), type.name);
        }
    }
    if (rule.text(type.subject).empty() && request.option("ACTION") != "REMOVEALL") {
        throw Refusal(Reason::CommandFailed, "TYPE({}) needs {}", type.name, nameOf(type.subject));
    }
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
            throw Refusal(Reason::UnknownObjectName, "{} is not in {}", item, nameOf(attribute));
        }
    }
    rule.set(attribute, api::joined(items, ","));
    return rule;
}

void removeAll(const Job& job, const Definition& like) {
    for (const Definition* rule : job.manager.security().list(ObjectKind::ChannelRule)) {
        if (rule->name == like.name && rule->is(Attr::TYPE, like.text(Attr::TYPE))) {
            job.manager.security().remove(job.principal, *rule);
        }
    }
}

/// Scripts remove these three, with which IBM's queue manager starts.
bool isShippedByIbm(const Definition& rule) {
    return rule.is(Attr::TYPE, "BLOCKUSER") ? rule.name == "*" && rule.is(Attr::USERLIST, "*MQADMIN")
                                            : rule.is(Attr::TYPE, "ADDRESSMAP") && rule.is(Attr::ADDRESS, "*") &&
                                                  (rule.name == "SYSTEM.*" || rule.name == "SYSTEM.ADMIN.SVRCONN");
}

Reply setRule(const Job& job) {
    job.authorizeOnManager(Right::Administer);
    core::Security& security = job.manager.security();
    Definition rule{ObjectKind::ChannelRule, job.name(), {}};
    applyAttributes(job.request, rule);
    requireFittingParameters(job.request, rule);
    const Definition* existing = security.find(rule);
    const std::string_view action = job.request.option("ACTION", "ADD");
    if (action == "REMOVEALL") {
        removeAll(job, rule);
    } else if (action == "REMOVE" && existing == nullptr && isShippedByIbm(rule)) {
        return success(Skipped, "Orchard does not start with that channel authentication record, so none is removed.");
    } else if (action == "REMOVE" && existing == nullptr) {
        throw notFound("channel authentication record",
                       fmt::format("{} of TYPE({})", rule.name, rule.text(Attr::TYPE)));
    } else if (existing == nullptr || action == "REPLACE") {
        security.set(job.principal, std::move(rule));
    } else if (rule.text(Attr::TYPE).starts_with("BLOCK")) { // Its subject is a list of what it blocks.
        rule = withChangedList(job, *existing, action == "ADD");
        rule.text(ruleTypeOf(rule).subject).empty() ? security.remove(job.principal, rule)
                                                    : security.set(job.principal, rule);
    } else if (action == "REMOVE") {
        security.remove(job.principal, rule);
    } else if (job.onExisting == OnExisting::Skip) {
        return success(Skipped, "The channel authentication record already exists, and is left as it is.");
    } else {
        throw Refusal(Reason::ObjectAlreadyExists,
                      "The channel authentication record already exists; add ACTION(REPLACE)");
    }
    Reply reply = success(8877, "Orchard channel authentication record set.");
    if (!job.manager.objects().queueManager().is(Attr::CHLAUTH, "ENABLED")) {
        reply.records.push_back(notice(NoEffect, "It has no effect until ALTER QMGR CHLAUTH(ENABLED)."));
    }
    return reply;
}

Reply displayRules(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const std::string_view match = job.request.option("MATCH", "GENERIC");
    const std::string_view type = job.request.option("TYPE", "ALL");
    Listing listing(job, 8878, "channel authentication record", false);
    for (const Definition* rule : job.manager.security().list(ObjectKind::ChannelRule)) {
        const bool isNamed = job.name() == rule->name || (match != "EXACT" && job.names(rule->name)) ||
                             (match == "ALL" && core::matchesChannelProfile(rule->name, job.name()));
        if (isNamed && (type == "ALL" || rule->is(Attr::TYPE, type))) {
            Row row{{"CHLAUTH", rule->name}};
            for (const Attr id : {Attr::TYPE, Attr::ALTDATE, Attr::ALTTIME}) {
                row[nameOf(id)] = rule->text(id);
            }
            for (const Attr id : parametersOf(*rule)) {
                row[nameOf(id)] = rule->text(id);
            }
            listing.add(row);
        }
    }
    return listing.finish(notFound("channel authentication record", job.name()));
}

} // namespace

std::vector<Attr> parametersOf(const Definition& rule) {
    std::vector<Attr> parameters{ruleTypeOf(rule).subject};
    for (const std::string& name : itemsOf(ruleTypeOf(rule).otherParameters)) {
        parameters.push_back(*core::attributeNamed(name));
    }
    return parameters;
}

void addChannelRuleCommands(std::vector<Form>& forms) {
    constexpr core::Domain types = oneOf("ALL BLOCKUSER BLOCKADDR ADDRESSMAP USERMAP SSLPEERMAP QMGRMAP");
    forms.push_back({.title = "SET CHLAUTH",
                     .naming = Naming::Text,
                     .sets = ObjectKind::ChannelRule,
                     .options = {{"ACTION", oneOf("ADD REPLACE REMOVE REMOVEALL")}},
                     .required = {"TYPE"},
                     .run = setRule});
    forms.push_back(
        {.title = "DISPLAY CHLAUTH",
         .naming = Naming::Text,
         .options = {{"TYPE", types}, {"MATCH", oneOf("GENERIC EXACT ALL")}},
         .headings = withAttributes({{"CHLAUTH", aText, true}, {"TYPE", types, true}}, {ObjectKind::ChannelRule}),
         .run = displayRules});
}

} // namespace orchard::admin
