// DISPLAY and RESOLVE INDOUBT: the XA transactions that wait for their transaction manager.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

using State = core::Branches::State;

Row branchRow(const std::string& xid, const core::Branches::Branch& branch) {
    std::size_t puts = 0;
    std::size_t gets = 0;
    for (const core::UnitOfWork& part : branch.work) {
        puts += part.stagedCount();
        gets += part.takenCount();
    }
    Row row{{"INDOUBT", xid},
            {"STATE", branch.state == State::Prepared          ? "PREPARED"
                      : branch.state == State::CommittedByHand ? "COMMITTED"
                                                               : "BACKEDOUT"},
            {"APPLTAG", branch.application},
            {"USERID", branch.user},
            {"NUMPUTS", std::to_string(puts)},
            {"NUMGETS", std::to_string(gets)}};
    setMoment(row, "PREPDATE", "PREPTIME", branch.preparedAt);
    return row;
}

Reply displayInDoubt(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const auto step = [&job, last = std::string()](Listing& listing) mutable {
        const auto& all = job.manager.branches().all();
        const auto next = all.upper_bound(last);
        if (next == all.end()) {
            return false;
        }
        last = next->first;
        if (next->second.isInDoubt() && matchesGeneric(api::upperCased(job.name()), last)) {
            listing.add(branchRow(last, next->second));
        }
        return true;
    };
    return Listing(job, Transaction, "transaction", false).walk(step, [](Listing& listing) {
        return listing.finish({Reason::UnknownObjectName, "No transaction in doubt found"});
    });
}

Reply resolveInDoubt(const Job& job) {
    job.authorizeOnManager(Right::Control);
    const std::string xid = api::upperCased(job.name());
    const std::string_view action = job.request.option("ACTION");
    if (action == "FORGET") {
        job.manager.branches().forgetByHand(xid);
        return success(Transaction, "Orchard transaction forgotten.");
    }
    job.manager.branches().resolveByHand(xid, action == "COMMIT");
    return success(Transaction,
                   action == "COMMIT" ? "Orchard transaction committed." : "Orchard transaction backed out.");
}

} // namespace

void addTransactionCommands(std::vector<Form>& forms) {
    forms.push_back({.title = "DISPLAY INDOUBT",
                     .naming = Naming::Text,
                     .headings = {{"INDOUBT", aText, true},
                                  {"STATE", oneOf("PREPARED COMMITTED BACKEDOUT"), true},
                                  {"APPLTAG", aText},
                                  {"USERID", aText},
                                  {"PREPDATE", aText},
                                  {"PREPTIME", aText},
                                  {"NUMPUTS", aCount},
                                  {"NUMGETS", aCount}},
                     .run = displayInDoubt});
    forms.push_back({.title = "RESOLVE INDOUBT",
                     .naming = Naming::Text,
                     .options = {{"ACTION", oneOf("COMMIT BACKOUT FORGET")}},
                     .required = {"ACTION"},
                     .run = resolveInDoubt});
}

} // namespace orchard::admin
