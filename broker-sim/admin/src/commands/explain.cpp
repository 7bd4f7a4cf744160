// EXPLAIN SUB and EXPLAIN TOPICSTR, which are Orchard's own.

#include "commands/families.hpp"
#include "diagnosis/route_diagnosis.hpp"
#include "diagnosis/subscription_diagnosis.hpp"

namespace orchard::admin {
namespace {

Row findingRow(const core::Subscription& subscription, const Finding& finding) {
    return {{"SUB", subscription.definition().name},
            {"SUBID", std::string(subscription.definition().text(Attr::SUBID))},
            {"CAUSE", std::string(finding.cause)},
            {"FINDING", finding.text},
            {"ADVICE", finding.advice}};
}

Reply reportWhenReady(const Job& job, const std::shared_ptr<SubscriptionDiagnosis>& diagnosis) {
    if (job.pace == core::Pace::InSlices && !diagnosis->isReady()) {
        job.isWaiting = true;
        job.rest = [&job, diagnosis] { return reportWhenReady(job, diagnosis); };
        return {};
    }
    const Refusal gone(Reason::NoSubscription, "The subscription has just ended");
    Listing listing(job, Explained, "diagnosis", false);
    if (!diagnosis->subscription().isRemoved()) {
        for (const Finding& finding : diagnosis->findings()) {
            listing.add(findingRow(diagnosis->subscription(), finding));
        }
    }
    return listing.finish(gone);
}

Reply explainSubscription(const Job& job) {
    core::Subscription& subscription = requireSubscription(job);
    job.manager.authorizer().requireSubscription(job.principal, Right::Display, subscription.settings());
    return reportWhenReady(job, std::make_shared<SubscriptionDiagnosis>(job.manager, job.principal, subscription));
}

Reply explainTopic(const Job& job) {
    job.manager.authorizer().requireTopic(job.principal, Right::Display, job.name());
    const auto diagnosis = std::make_shared<RouteDiagnosis>(job.manager, job.name());
    const auto survey = [diagnosis](Listing& listing, const core::Subscription& each) {
        listing.spend(each.settings().topic.view().size() / 64);
        diagnosis->survey(each);
    };
    const auto judge = [&job, diagnosis](Listing& listing, const core::Subscription& each) {
        listing.spend(1 + each.settings().topic.view().size() / 16);
        if (job.manager.authorizer().allowsTopic(job.principal, Right::Display, each.settings().stem())) {
            const RouteDiagnosis::Verdict verdict = diagnosis->judge(each);
            Row row = findingRow(each, verdict.finding);
            row["GETS"] = verdict.gets;
            listing.add(row);
        }
    };
    const auto inTurn = [first = overAllSubscriptions(job, survey), second = overAllSubscriptions(job, judge),
                         isSurveying = true](Listing& listing) mutable {
        isSurveying = isSurveying && first(listing);
        return isSurveying || second(listing);
    };
    const auto end = [](Listing& listing) { return listing.finish({Reason::NoSubscription, "No subscription found"}); };
    return Listing(job, Explained, "diagnosis", false).walk(inTurn, end);
}

} // namespace

void addExplainCommands(std::vector<Form>& forms) {
    std::vector<Heading> headings{{"SUB", aText, true},
                                  {"SUBID", anId, true},
                                  {"CAUSE", aText, true},
                                  {"FINDING", aText, true},
                                  {"ADVICE", aText, true}};
    forms.push_back({.title = "EXPLAIN SUB",
                     .naming = Naming::Text,
                     .nameIsOptional = true,
                     .options = {{"SUBID", anId}},
                     .headings = headings,
                     .run = explainSubscription});
    headings.insert(headings.begin() + 2, {"GETS", oneOf("YES MAYBE NO"), true});
    forms.push_back({.title = "EXPLAIN TOPICSTR", .naming = Naming::Text, .headings = headings, .run = explainTopic});
}

} // namespace orchard::admin
