// SET, DELETE and DISPLAY USER, which are Orchard's own, and REFRESH SECURITY.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

Reply setUser(const Job& job) {
    job.authorizeOnManager(Right::Administer);
    const Definition* existing = job.manager.security().findUser(job.name());
    const std::string_view action = job.request.option("ACTION");
    if (existing != nullptr && action == "ADD") {
        if (job.onExisting == OnExisting::Skip) {
            return success(Skipped, fmt::format("Orchard user {} already exists, and is left as it is.", job.name()));
        }
        throw Refusal(Reason::ObjectAlreadyExists, "Orchard user {} already exists", job.name());
    }
    if (existing == nullptr && action == "CHANGE") {
        throw notFound("user", job.name());
    }
    Definition user = existing != nullptr ? *existing : Definition{ObjectKind::User, job.name(), {}};
    applyAttributes(job.request, user);
    if (job.request.options.contains("PWHASH")) {
        user.state.rare.edit().passwordHash = job.request.option("PWHASH");
    }
    job.manager.security().set(job.principal, std::move(user));
    return success(UserChanged, "Orchard user set.");
}

Reply removeUser(const Job& job) {
    job.authorizeOnManager(Right::Administer);
    core::Security& security = job.manager.security();
    if (security.findUser(job.name()) == nullptr) {
        if (job.request.says("IGNSTATE")) {
            return success(Skipped, fmt::format("Orchard user {} does not exist.", job.name()));
        }
        throw notFound("user", job.name());
    }
    // A later user of this name starts with no authority.
    for (const Definition* record : security.list(ObjectKind::AuthorityRecord)) {
        if (record->is(Attr::ENTTYPE, "PRINCIPAL") && record->is(Attr::ENTITY, job.name())) {
            security.remove(job.principal, *record);
        }
    }
    security.remove({.isSystem = true}, *security.findUser(job.name()));
    for (const core::Session* session : job.manager.sessions()) {
        const core::Principal& principal = session->peer().principal;
        if (principal.user == job.name() && !principal.isUnrestricted && session->requestStop) {
            session->requestStop();
        }
    }
    return success(UserChanged, "Orchard user deleted.");
}

Reply displayUsers(const Job& job) {
    job.authorizeOnManager(Right::Display);
    Listing listing(job, UserShown, "user", false);
    for (const Definition* user : job.manager.security().list(ObjectKind::User)) {
        if (job.names(user->name)) {
            Row row = attributesRow(*user);
            row["USER"] = user->name;
            row["PASSWORD"] = yesIf(!user->state.rare->passwordHash.empty());
            listing.add(row);
        }
    }
    return listing.finish(notFound("user", job.name()));
}

/// Only certificates need refreshing. Other security settings take effect when they are set.
Reply refresh(const Job& job) {
    job.authorizeOnManager(Right::Change);
    if (job.request.option("TYPE") == "SSL") {
        job.host.reloadCertificates();
    }
    return success(8560, "Orchard security cache refreshed.");
}

} // namespace

void addUserCommands(std::vector<Form>& forms) {
    forms.push_back({.title = "SET USER",
                     .naming = Naming::Text,
                     .sets = ObjectKind::User,
                     .options = {{"PWHASH", {core::ValueType::Text, 0, 256}}, {"ACTION", oneOf("ADD CHANGE")}},
                     .run = setUser});
    forms.push_back({.title = "DELETE USER", .naming = Naming::Text, .options = {ignoreState}, .run = removeUser});
    forms.push_back({.title = "DISPLAY USER",
                     .naming = Naming::Text,
                     .headings = withAttributes({{"USER", aText, true}, {"PASSWORD", yesOrNo}}, {ObjectKind::User}),
                     .run = displayUsers});
    forms.push_back({.title = "REFRESH SECURITY",
                     .naming = Naming::Generic,
                     .nameIsOptional = true,
                     .options = {{"TYPE", oneOf("AUTHSERV CONNAUTH SSL")}},
                     .run = refresh});
}

} // namespace orchard::admin
