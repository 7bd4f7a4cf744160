#include "core/entrance.hpp"

#include "core/queue_manager.hpp"
#include "match/name_pattern.hpp"
#include "security/patterns.hpp"
#include "wire/cipher_spec.hpp"

namespace orchard::core {
namespace {

using Rules = std::vector<const Definition*>;

Refusal refusal(const std::string& text) {
    return {Reason::NotAuthorized, text};
}

/// The AUTHINFO that CONNAUTH names. One that is missing is taken at its strictest, not as none.
std::optional<Definition> loginPolicy(QueueManager& manager) {
    const std::string name(manager.objects().queueManager().text("CONNAUTH"));
    if (name.empty()) {
        return std::nullopt;
    }
    const Definition* named = manager.objects().find(ObjectKind::AuthInfo, name);
    return named != nullptr ? *named : Definition{ObjectKind::AuthInfo, name, {{"CHCKCLNT", "REQUIRED"}}};
}

std::string_view checkAttribute(const Applicant& applicant) {
    return applicant.isOwner ? "CHCKLOCL" : "CHCKCLNT";
}

std::string label(const Definition& rule) {
    return "CHLAUTH('" + rule.name + "') TYPE(" + std::string(rule.text("TYPE")) + ")";
}

Rules rulesFor(QueueManager& manager, const Applicant& applicant) {
    if (applicant.isOwner || !manager.objects().queueManager().is("CHLAUTH", "ENABLED")) {
        return {};
    }
    Rules rules = manager.security().list(ObjectKind::ChannelRule);
    std::erase_if(rules, [&](const Definition* rule) { return !matchesChannelProfile(rule->name, applicant.channel); });
    return rules;
}

/// A rule with WARN(YES) only says what it would have done.
void block(QueueManager& manager, const Definition& rule, const Applicant& applicant, const std::string& whom) {
    if (!rule.is("WARN", "YES")) {
        throw refusal(label(rule) + " blocks " + whom);
    }
    manager.context().log(Severity::Warning, label(rule) + " would block " + whom + " on channel " + applicant.channel +
                                                 ", but has WARN(YES)");
}

AddressPattern addressOf(const Definition& rule) {
    return AddressPattern(rule.text("ADDRESS").empty() ? "*" : rule.text("ADDRESS"));
}

bool isMappedBy(const Definition& rule, const Applicant& applicant) {
    if (!addressOf(rule).matches(applicant.address)) {
        return false;
    }
    if (rule.is("TYPE", "USERMAP")) {
        // A name that is only claimed can shut a client out, but never let it in.
        return rule.is("CLNTUSER", applicant.claimedUser) &&
               (applicant.isAuthenticated || rule.is("USERSRC", "NOACCESS"));
    }
    if (rule.is("TYPE", "QMGRMAP")) {
        return !applicant.queueManager.empty() && matchesChannelProfile(rule.text("QMNAME"), applicant.queueManager);
    }
    if (rule.is("TYPE", "SSLPEERMAP")) {
        const std::optional<Protection>& tls = applicant.protection;
        const auto fits = [&rule](std::string_view attribute, const std::string& name) {
            const match::NamePattern pattern(rule.text(attribute));
            return rule.is("USERSRC", "NOACCESS") ? pattern.occursIn(name) : pattern.matches(name);
        };
        return tls && !tls->subject.empty() && fits("SSLPEER", tls->subject) && fits("SSLCERTI", tls->issuer);
    }
    return rule.is("TYPE", "ADDRESSMAP");
}

auto rankOf(const Definition& rule) {
    const int type = rule.is("TYPE", "SSLPEERMAP") ? 2 : rule.is("TYPE", "ADDRESSMAP") ? 0 : 1;
    return std::tuple(specificityOf(rule.name), type, specificityOf(rule.text("QMNAME")),
                      match::NamePattern(rule.text("SSLCERTI")).specificity(),
                      match::NamePattern(rule.text("SSLPEER")).specificity(), addressOf(rule).specificity());
}

/// The most specific mapping rule that lets the applicant in; null if none matches.
const Definition* chooseMapping(QueueManager& manager, Rules rules, const Applicant& applicant) {
    std::erase_if(rules, [&](const Definition* rule) { return !isMappedBy(*rule, applicant); });
    std::ranges::stable_sort(rules, std::greater(), [](const Definition* rule) { return rankOf(*rule); });
    for (const Definition* rule : rules) {
        if (!rule->is("USERSRC", "NOACCESS")) {
            return rule;
        }
        block(manager, *rule, applicant, "the client at " + applicant.address);
    }
    return nullptr;
}

void blockAddresses(QueueManager& manager, const Rules& rules, const Applicant& applicant) {
    for (const Definition* rule : rules) {
        for (const std::string& address : itemsOf(rule->text("ADDRLIST"))) {
            if (AddressPattern(address).matches(applicant.address)) {
                block(manager, *rule, applicant, "the address " + applicant.address);
            }
        }
    }
}

/// Only the list with the most specific channel profile counts.
void blockUsers(QueueManager& manager, Rules rules, const Applicant& applicant, const Principal& principal,
                bool isPrivileged) {
    std::erase_if(rules, [](const Definition* rule) { return !rule->is("TYPE", "BLOCKUSER"); });
    std::ranges::stable_sort(rules, std::greater(), [](const Definition* rule) { return specificityOf(rule->name); });
    for (const Definition* rule : rules) {
        const std::vector<std::string> users = itemsOf(rule->text("USERLIST"));
        if (std::ranges::count(users, principal.user) > 0 ||
            (isPrivileged && std::ranges::count(users, "*MQADMIN") > 0)) {
            block(manager, *rule, applicant, "the user " + principal.user);
        }
        if (!rule->is("WARN", "YES")) {
            return;
        }
    }
}

Principal identify(QueueManager& manager, const Applicant& applicant, const Definition* mapping,
                   const std::optional<Definition>& policy) {
    if (mapping != nullptr && mapping->is("USERSRC", "MAP")) {
        return {.user = std::string(mapping->text("MCAUSER"))};
    }
    const Definition* channel =
        applicant.isOwner ? nullptr : manager.objects().find(ObjectKind::Channel, applicant.channel);
    const std::string channelUser(channel != nullptr ? channel->text("MCAUSER") : "");
    if (applicant.isAuthenticated && (channelUser.empty() || (policy && policy->is("ADOPTCTX", "YES")))) {
        return {.user = applicant.claimedUser};
    }
    if (!channelUser.empty()) {
        return {.user = channelUser};
    }
    if (!policy || applicant.isOwner) {
        return {.user = applicant.claimedUser, .isUnrestricted = true};
    }
    return {.user = std::string(Security::anonymous)};
}

bool isGuest(QueueManager& manager, const Applicant& applicant, const Principal& principal) {
    const Definition* channel = manager.objects().find(ObjectKind::Channel, applicant.channel);
    return channel != nullptr && !principal.isUnrestricted && channel->is(guestAttribute, principal.user);
}

void requireLogin(std::string_view check, const std::string& source, bool isPrivileged) {
    if (check == "REQUIRED" || (check == "REQDADM" && isPrivileged)) {
        throw refusal(source + " requires a user and password" + (check == "REQUIRED" ? "" : " of an administrator"));
    }
}

} // namespace

bool isAuthenticationOn(QueueManager& manager) {
    const std::optional<Definition> policy = loginPolicy(manager);
    return policy && !policy->is("CHCKCLNT", "NONE");
}

bool checksPassword(QueueManager& manager, const Applicant& applicant) {
    const std::optional<Definition> policy = loginPolicy(manager);
    return policy ? !policy->is(checkAttribute(applicant), "NONE")
                  : manager.security().findUser(applicant.claimedUser) != nullptr;
}

std::int64_t failedLoginDelay(QueueManager& manager) {
    const std::optional<Definition> policy = loginPolicy(manager);
    return policy ? policy->number("FAILDLAY") : 0;
}

void requireProtection(const Definition& channel, const std::optional<Protection>& protection) {
    const std::string cipher(channel.text("SSLCIPH"));
    const std::string_view peer = channel.text("SSLPEER");
    if (cipher.empty() && peer.empty()) {
        return;
    }
    const std::string start = "channel " + channel.name;
    if (!protection) {
        throw Refusal(Reason::UnsupportedCipherSuite, start + " requires TLS; set SSLCAFILE or SSLCIPHERSUITE");
    }
    if (!cipher.empty() && !wire::cipherSpecNamed(cipher).allows(protection->version, protection->suite)) {
        throw Refusal(Reason::UnsupportedCipherSuite, start + " has SSLCIPH(" + cipher + "), but the client uses " +
                                                          protection->suite + "; set SSLCIPHERSUITE to match");
    }
    if (protection->subject.empty() && (channel.is("SSLCAUTH", "REQUIRED") || !peer.empty())) {
        throw Refusal(Reason::SslInitializationError,
                      start + " requires a client certificate from an issuer in the queue manager's ca.crt; set "
                              "SSLCERTFILE and SSLKEYFILE");
    }
    if (!match::NamePattern(peer).matches(protection->subject)) {
        throw Refusal(Reason::SslPeerNameError,
                      "SSLPEER of " + start + " does not match the client's certificate, " + protection->subject);
    }
}

Principal admit(QueueManager& manager, const Applicant& applicant) {
    const std::optional<Definition> policy = loginPolicy(manager);
    const Rules rules = rulesFor(manager, applicant);
    blockAddresses(manager, rules, applicant);
    const Definition* mapping = chooseMapping(manager, rules, applicant);
    Principal principal = identify(manager, applicant, mapping, policy);
    const bool isPrivileged = principal.isUnrestricted || manager.security().isAdministrator(principal.user);
    if (!applicant.isAuthenticated && policy && applicant.queueManager.empty()) {
        requireLogin(policy->text(checkAttribute(applicant)), "AUTHINFO(" + policy->name + ")", isPrivileged);
    }
    if (!applicant.isAuthenticated && mapping != nullptr) {
        requireLogin(mapping->text("CHCKCLNT"), label(*mapping), isPrivileged);
    }
    if (!applicant.isAuthenticated && mapping == nullptr && isAuthenticationOn(manager) &&
        isGuest(manager, applicant, principal)) {
        requireLogin("REQUIRED", "channel " + applicant.channel, isPrivileged);
    }
    blockUsers(manager, rules, applicant, principal, isPrivileged);
    return principal;
}

} // namespace orchard::core
