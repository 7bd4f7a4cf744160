#include "commands/families.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

constexpr std::string_view queueTypes = "QLOCAL QMODEL QALIAS QREMOTE QCLUSTER";
constexpr std::string_view channelTypes = "SVRCONN CLNTCONN SDR SVR RCVR RQSTR CLUSSDR CLUSRCVR AMQP";

Row rowOf(const Job& job, const Definition& definition) {
    const ObjectType& type = typeOf(definition.kind);
    Row row = attributesRow(definition);
    row[type.key] = definition.name;
    if (core::isQueue(type.kind)) {
        row["TYPE"] = type.word;
    }
    if (type.kind == ObjectKind::LocalQueue) {
        const core::QueueStatus& status = job.manager.queues().find(definition.name)->status();
        row["CURDEPTH"] = std::to_string(status.depthAfterMove());
        row["IPPROCS"] = std::to_string(status.inputHandles);
        row["OPPROCS"] = std::to_string(status.outputHandles);
    } else if (type.kind == ObjectKind::Namelist) {
        row["NAMCOUNT"] = std::to_string(api::split(definition.text(Attr::NAMES), ",").size());
    }
    return row;
}

/// TYPE, CHLTYPE, AUTHTYPE and TRPTYPE narrow a display to objects with that value.
bool isOfWantedType(const Request& request, const Row& row) {
    const std::string_view wanted =
        request.option("TYPE", request.option("CHLTYPE", request.option("AUTHTYPE", request.option("TRPTYPE", "ALL"))));
    return wanted == "ALL" || wanted == row.at(row.contains("CHLTYPE")    ? "CHLTYPE"
                                               : row.contains("AUTHTYPE") ? "AUTHTYPE"
                                               : row.contains("TYPE")     ? "TYPE"
                                                                          : "TRPTYPE");
}

Reply display(const Job& job, const std::vector<ObjectKind>& kinds) {
    const ObjectType& type = typeOf(kinds.front());
    const auto show = [&job](Listing& listing, const Definition& definition) {
        if (listing.mayShow(definition.kind, definition.name)) {
            if (const Row row = rowOf(job, definition); isOfWantedType(job.request, row)) {
                listing.add(row);
            }
        }
    };
    const auto end = [&job, &type](Listing& listing) {
        if (type.kind == ObjectKind::Topic && job.request.option("TYPE", "LOCAL") != "LOCAL") {
            listClusterTopics(job, listing);
        }
        return listing.finish(notFound(type.noun, job.request.name.value_or(job.manager.name())));
    };
    return Listing(job, type.displayed, type.noun, job.request.isGeneric()).walk(overObjects(job, kinds, show), end);
}

Form formFor(std::string_view word, const std::vector<ObjectKind>& kinds) {
    const ObjectType& type = typeOf(kinds.front());
    Form form{.title = fmt::format("DISPLAY {}", word),
              .naming = type.kind == ObjectKind::QueueManager ? Naming::None : Naming::Generic,
              .headings = {{type.key, aName, true}},
              .run = [kinds](const Job& job) { return display(job, kinds); }};
    if (core::isQueue(type.kind)) {
        form.headings.push_back({"TYPE", oneOf(queueTypes), true});
        form.options = {{"TYPE", oneOf("ALL QLOCAL QMODEL QALIAS QREMOTE QCLUSTER")}};
    } else if (type.kind == ObjectKind::Topic) {
        form.headings.push_back({"TYPE", oneOf("LOCAL CLUSTER"), true});
        form.options = {{"TYPE", oneOf("ALL LOCAL CLUSTER")}};
        form.headings = withClusterState(std::move(form.headings));
    } else if (type.kind == ObjectKind::Channel) {
        constexpr core::Domain choice = oneOf("ALL SVRCONN CLNTCONN SDR SVR RCVR RQSTR CLUSSDR CLUSRCVR AMQP");
        form.headings.push_back({"CHLTYPE", oneOf(channelTypes), true});
        form.options = {{"TYPE", choice}, {"CHLTYPE", choice}};
    } else if (type.kind == ObjectKind::AuthInfo) {
        form.options = {{"AUTHTYPE", oneOf("ALL IDPWOS IDPWLDAP CRLLDAP OCSP")}};
    } else if (type.kind == ObjectKind::Listener) {
        form.options = {{"TRPTYPE", oneOf("ALL TCP LU62 NETBIOS SPX")}};
    }
    form.headings = withAttributes(std::move(form.headings), kinds);
    return form;
}

} // namespace

void addDisplayCommands(std::vector<Form>& forms) {
    std::vector<ObjectKind> queueKinds;
    for (const ObjectType& type : objectTypes()) {
        if (type.kind == ObjectKind::Channel) {
            forms.push_back(formFor(type.word, {type.kind, ObjectKind::ClientChannel}));
        } else if (type.kind != ObjectKind::Subscription && type.kind != ObjectKind::ClientChannel) {
            forms.push_back(formFor(type.word, {type.kind}));
        }
        if (core::isQueue(type.kind)) {
            queueKinds.push_back(type.kind);
        }
    }
    forms.push_back(formFor("QUEUE", queueKinds));
}

} // namespace orchard::admin
