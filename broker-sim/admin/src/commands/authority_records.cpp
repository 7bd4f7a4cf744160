// SET, DELETE and DISPLAY AUTHREC, and DISPLAY ENTAUTH.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

using Words = std::vector<std::string>;

constexpr core::Domain objectTypeDomain =
    oneOf("AUTHINFO CHANNEL CLNTCONN COMMINFO LISTENER NAMELIST PROCESS QMGR QUEUE RQMNAME SERVICE TOPIC");
constexpr core::Domain authorities{
    core::ValueType::Keywords, 0, 0,
    "ALL ALLADM ALLMQI ALTUSR BROWSE CHG CLR CONNECT CRT CTRL CTRLX DLT DSP GET INQ NONE PASSALL PASSID PUB PUT RESUME "
    "SET SETALL SETID SUB SYSTEM"};
constexpr core::Domain aProfile{core::ValueType::Text, 0, 48};
constexpr core::Domain entities{core::ValueType::Texts, 0, 256};
constexpr std::array<std::string_view, 2> entityTypes{"PRINCIPAL", "GROUP"};

/// One record, without authorities, for each user and group that the command names.
std::vector<Definition> namedRecords(const Request& request) {
    const std::string objectType(request.option("OBJTYPE"));
    std::string profile(request.option("PROFILE"));
    profile = profile == "@CLASS" ? "@class" : profile; // as on Windows
    if (objectType == "QMGR" && profile != "@class") {
        profile = "self";
    } else if (profile.empty()) {
        throw Refusal(Reason::CommandFailed, "OBJTYPE({}) needs PROFILE", objectType);
    }
    std::vector<Definition> records;
    for (const std::string_view entityType : entityTypes) {
        for (const std::string& entity : itemsOf(request.option(entityType))) {
            records.push_back(
                {ObjectKind::AuthorityRecord,
                 profile,
                 {{Attr::OBJTYPE, objectType}, {Attr::ENTTYPE, std::string(entityType)}, {Attr::ENTITY, entity}}});
            core::requireSound(records.back());
        }
    }
    if (records.empty()) {
        throw Refusal(Reason::CommandFailed, request.form->title + " needs PRINCIPAL or GROUP");
    }
    return records;
}

void addNotices(const Job& job, Reply& reply) {
    const Words added = itemsOf(job.request.option("AUTHADD"));
    for (const std::string_view inert : {"ALTUSR", "CTRLX", "PASSALL", "PASSID", "SYSTEM"}) {
        if (std::ranges::count(added, inert) > 0) {
            reply.records.push_back(
                notice(NoEffect, std::string(inert) + " is stored and displayed, but has no effect."));
        }
    }
    if (job.manager.objects().queueManager().text(Attr::CONNAUTH).empty()) {
        reply.records.push_back(notice(NoEffect, "While CONNAUTH is blank, a client without a login or MCAUSER may "
                                                 "still do everything."));
    }
}

Reply setRecord(const Job& job) {
    job.authorizeOnManager(Right::Administer);
    const Request& request = job.request;
    if (!request.options.contains("AUTHADD") && !request.options.contains("AUTHRMV")) {
        throw Refusal(Reason::CommandFailed, "SET AUTHREC needs AUTHADD or AUTHRMV");
    }
    const Words added = core::expandAuthorities(request.option("AUTHADD"), request.option("OBJTYPE"));
    const Words removed = core::expandAuthorities(request.option("AUTHRMV"), request.option("OBJTYPE"));
    // `AUTHRMV(ALL) AUTHADD(GET)` leaves GET, and `AUTHADD(ALLMQI) AUTHRMV(PUT)` leaves all but PUT.
    const bool startsAnew = request.option("AUTHRMV") == "ALL";
    core::Security& security = job.manager.security();
    for (Definition& record : namedRecords(request)) {
        const Definition* before = security.find(record);
        const Words held =
            itemsOf(before != nullptr && !before->is(Attr::AUTHLIST, "NONE") ? before->text(Attr::AUTHLIST) : "");
        std::set<std::string> list(added.begin(), added.end());
        std::ranges::set_difference(held, removed, std::inserter(list, list.end()));
        std::erase_if(list,
                      [&](const std::string& each) { return !startsAnew && std::ranges::count(removed, each) > 0; });
        record.set(Attr::AUTHLIST, list.empty() ? "NONE" : api::joined({list.begin(), list.end()}, ","));
        security.set(job.principal, std::move(record));
    }
    Reply reply = success(8862, "Orchard authority record set.");
    addNotices(job, reply);
    return reply;
}

Reply removeRecord(const Job& job) {
    job.authorizeOnManager(Right::Administer);
    const std::vector<Definition> records = namedRecords(job.request);
    for (const Definition& record : records) {
        if (job.manager.security().find(record) == nullptr && !job.request.says("IGNSTATE")) {
            throw notFound("authority record", fmt::format("{} of {}", record.name, record.text(Attr::ENTITY)));
        }
    }
    for (const Definition& record : records) {
        job.manager.security().remove(job.principal, record);
    }
    return success(8863, "Orchard authority record deleted.");
}

bool isOfWantedEntity(const Job& job, const Definition& record) {
    const Words users = itemsOf(job.request.option("PRINCIPAL"));
    Words groups = itemsOf(job.request.option("GROUP"));
    if (job.request.option("MATCH") == "MEMBERSHIP") {
        for (const std::string& user : users) {
            std::ranges::copy(job.manager.security().groupsOf(user), std::back_inserter(groups));
        }
    }
    return (users.empty() && groups.empty()) ||
           std::ranges::count(record.is(Attr::ENTTYPE, "GROUP") ? groups : users, record.text(Attr::ENTITY)) > 0;
}

Reply displayRecords(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const Request& request = job.request;
    Listing listing(job, 8864, "authority record", false);
    for (const Definition* record : job.manager.security().list(ObjectKind::AuthorityRecord)) {
        const std::string_view profile = request.option("PROFILE", record->name);
        const bool covers = profile == record->name || request.option("OBJTYPE") == "QMGR" ||
                            (request.option("MATCH") != "EXACT" && core::matchesProfile(record->name, profile));
        if (covers && record->is(Attr::OBJTYPE, request.option("OBJTYPE", record->text(Attr::OBJTYPE))) &&
            isOfWantedEntity(job, *record)) {
            Row row;
            for (const auto& [attribute, value] : record->attributes) {
                row[nameOf(attribute)] = value;
            }
            row["PROFILE"] = record->name;
            listing.add(row);
        }
    }
    return listing.finish({Reason::UnknownObjectName, "No authority record found"});
}

/// What the records of a user and its groups grant on one object.
Reply displayEffective(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const std::string objectType(job.request.option("OBJTYPE"));
    const auto type = std::ranges::find(objectTypes(), objectType,
                                        [](const ObjectType& each) { return core::objectTypeOf(each.kind); });
    const std::string name = objectType == "QMGR" ? job.manager.name() : std::string(job.request.option("OBJNAME"));
    if (name.empty()) {
        throw Refusal(Reason::CommandFailed, "OBJTYPE({}) needs OBJNAME", objectType);
    }
    const Definition* object = type != objectTypes().end() ? job.manager.objects().find(type->kind, name) : nullptr;
    if (object == nullptr) {
        throw notFound("object", name);
    }
    const core::Principal user{.user = std::string(job.request.option("PRINCIPAL"))};
    Words held = core::expandAuthorities("ALL,CRT", objectType);
    std::erase_if(held, [&](const std::string& keyword) {
        const std::optional<Right> right = core::rightNamed(keyword);
        return !right || !job.manager.security().allows(user, *right, object->kind, name);
    });
    Listing listing(job, 8866, "entity authority", false);
    listing.add({{"OBJNAME", name},
                 {"ENTITY", user.user},
                 {"ENTTYPE", "PRINCIPAL"},
                 {"OBJTYPE", objectType},
                 {"AUTHLIST", held.empty() ? "NONE" : api::joined(held, ",")}});
    return listing.finish(notFound("object", name));
}

std::vector<Heading> headingsAfter(std::string_view first) {
    return {{first, aText, true},
            {"ENTITY", aText, true},
            {"ENTTYPE", oneOf("PRINCIPAL GROUP"), true},
            {"OBJTYPE", objectTypeDomain, true},
            {"AUTHLIST", authorities, true}};
}

} // namespace

void addAuthorityCommands(std::vector<Form>& forms) {
    const auto add = [&forms](Form form) {
        form.naming = Naming::None;
        form.options.insert(
            form.options.begin(),
            {{"PROFILE", aProfile}, {"OBJTYPE", objectTypeDomain}, {"PRINCIPAL", entities}, {"GROUP", entities}});
        forms.push_back(std::move(form));
    };
    add({.title = "SET AUTHREC",
         .options = {{"AUTHADD", authorities}, {"AUTHRMV", authorities}},
         .required = {"OBJTYPE"},
         .run = setRecord});
    add({.title = "DELETE AUTHREC", .options = {ignoreState}, .required = {"OBJTYPE"}, .run = removeRecord});
    add({.title = "DISPLAY AUTHREC",
         .options = {{"MATCH", oneOf("PROFILE EXACT MEMBERSHIP")}},
         .headings = headingsAfter("PROFILE"),
         .run = displayRecords});
    forms.push_back({.title = "DISPLAY ENTAUTH",
                     .naming = Naming::None,
                     .options = {{"PRINCIPAL", aText}, {"OBJTYPE", objectTypeDomain}, {"OBJNAME", aName}},
                     .required = {"PRINCIPAL", "OBJTYPE"},
                     .headings = headingsAfter("OBJNAME"),
                     .run = displayEffective});
}

} // namespace orchard::admin
