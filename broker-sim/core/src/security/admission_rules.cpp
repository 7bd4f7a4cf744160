#include "core/security/admission_rules.hpp"

#include "core/objects/attributes.hpp"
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
std::optional<Definition> loginPolicy(const Objects& objects) {
    const std::string name(objects.queueManager().text(Attr::CONNAUTH));
    if (name.empty()) {
        return std::nullopt;
    }
    const Definition* named = objects.find(ObjectKind::AuthInfo, name);
    return named != nullptr ? *named : Definition{ObjectKind::AuthInfo, name, {{Attr::CHCKCLNT, "REQUIRED"}}};
}

Attr checkAttribute(const Applicant& applicant) {
    return applicant.isOwner ? Attr::CHCKLOCL : Attr::CHCKCLNT;
}

std::string label(const Definition& rule) {
    return fmt::format("CHLAUTH('{}') TYPE({})", rule.name, rule.text(Attr::TYPE));
}

Rules rulesFor(const Objects& objects, const Security& security, const Applicant& applicant) {
    if (applicant.isOwner || !objects.queueManager().is(Attr::CHLAUTH, "ENABLED")) {
        return {};
    }
    Rules rules = security.list(ObjectKind::ChannelRule);
    std::erase_if(rules, [&](const Definition* rule) { return !matchesChannelProfile(rule->name, applicant.channel); });
    return rules;
}

/// A rule with WARN(YES) only says what it would have done.
void block(const Environment& env, const Definition& rule, const Applicant& applicant, const std::string& whom) {
    if (!rule.is(Attr::WARN, "YES")) {
        throw refusal(fmt::format("{} blocks {}", label(rule), whom));
    }
    env.warn("{} would block {} on channel {}, but has WARN(YES)", label(rule), whom, applicant.channel);
}

AddressPattern addressOf(const Definition& rule) {
    return AddressPattern(rule.text(Attr::ADDRESS).empty() ? "*" : rule.text(Attr::ADDRESS));
}

bool isMappedBy(const Definition& rule, const Applicant& applicant) {
    if (!addressOf(rule).matches(applicant.address)) {
        return false;
    }
    if (rule.is(Attr::TYPE, "USERMAP")) {
        // A name that is only claimed can shut a client out, but never let it in.
        return rule.is(Attr::CLNTUSER, applicant.claimedUser) &&
               (applicant.isAuthenticated || rule.is(Attr::USERSRC, "NOACCESS"));
    }
    if (rule.is(Attr::TYPE, "QMGRMAP")) {
        return !applicant.queueManager.empty() &&
               matchesChannelProfile(rule.text(Attr::QMNAME), applicant.queueManager);
    }
    if (rule.is(Attr::TYPE, "SSLPEERMAP")) {
        const std::optional<Protection>& tls = applicant.protection;
        const auto fits = [&rule](Attr attribute, const std::string& name) {
            const match::NamePattern pattern(rule.text(attribute));
            return rule.is(Attr::USERSRC, "NOACCESS") ? pattern.occursIn(name) : pattern.matches(name);
        };
        return tls && !tls->subject.empty() && fits(Attr::SSLPEER, tls->subject) && fits(Attr::SSLCERTI, tls->issuer);
    }
    return rule.is(Attr::TYPE, "ADDRESSMAP");
}

auto precedenceOf(const Definition& rule) {
    const int type = rule.is(Attr::TYPE, "SSLPEERMAP") ? 2 : rule.is(Attr::TYPE, "ADDRESSMAP") ? 0 : 1;
    return std::tuple(specificityOf(rule.name), type, specificityOf(rule.text(Attr::QMNAME)),
                      match::NamePattern(rule.text(Attr::SSLCERTI)).specificity(),
                      match::NamePattern(rule.text(Attr::SSLPEER)).specificity(), addressOf(rule).specificity());
}

/// The most specific mapping rule that lets the applicant in; null if none matches.
const Definition* chooseMapping(const Environment& env, Rules rules, const Applicant& applicant) {
    std::erase_if(rules, [&](const Definition* rule) { return !isMappedBy(*rule, applicant); });
    std::ranges::stable_sort(rules, std::greater(), [](const Definition* rule) { return precedenceOf(*rule); });
    for (const Definition* rule : rules) {
        if (!rule->is(Attr::USERSRC, "NOACCESS")) {
            return rule;
        }
        block(env, *rule, applicant, "the client at " + applicant.address);
    }
    return nullptr;
}

void blockAddresses(const Environment& env, const Rules& rules, const Applicant& applicant) {
    for (const Definition* rule : rules) {
        for (const std::string& address : itemsOf(rule->text(Attr::ADDRLIST))) {
            if (AddressPattern(address).matches(applicant.address)) {
                block(env, *rule, applicant, "the address " + applicant.address);
            }
        }
    }
}

/// Only the list with the most specific channel profile counts.
void blockUsers(const Environment& env, Rules rules, const Applicant& applicant, const Principal& principal,
                bool isPrivileged) {
    std::erase_if(rules, [](const Definition* rule) { return !rule->is(Attr::TYPE, "BLOCKUSER"); });
    std::ranges::stable_sort(rules, std::greater(), [](const Definition* rule) { return specificityOf(rule->name); });
    for (const Definition* rule : rules) {
        const std::vector<std::string> users = itemsOf(rule->text(Attr::USERLIST));
        if (std::ranges::count(users, principal.user) > 0 ||
            (isPrivileged && std::ranges::count(users, "*MQADMIN") > 0)) {
            block(env, *rule, applicant, "the user " + principal.user);
        }
        if (!rule->is(Attr::WARN, "YES")) {
            return;
        }
    }
}

Principal identify(const Objects& objects, const Applicant& applicant, const Definition* mapping,
                   const std::optional<Definition>& policy) {
    if (mapping != nullptr && mapping->is(Attr::USERSRC, "MAP")) {
        return {.user = std::string(mapping->text(Attr::MCAUSER))};
    }
    const Definition* channel = applicant.isOwner ? nullptr : objects.find(ObjectKind::Channel, applicant.channel);
    const std::string channelUser(channel != nullptr ? channel->text(Attr::MCAUSER) : "");
    if (applicant.isAuthenticated && (channelUser.empty() || (policy && policy->is(Attr::ADOPTCTX, "YES")))) {
        return {.user = applicant.claimedUser};
    }
    if (!channelUser.empty()) {
        return {.user = channelUser};
    }
    if (!policy || applicant.isOwner) {
        return {.user = applicant.claimedUser, .isUnrestricted = true};
    }
    return {.user = std::string(anonymousUser)};
}

bool isGuest(const Objects& objects, const Applicant& applicant, const Principal& principal) {
    const Definition* channel = objects.find(ObjectKind::Channel, applicant.channel);
    return channel != nullptr && !principal.isUnrestricted && channel->state.rare->guestUser == principal.user;
}

void requireLogin(std::string_view check, const std::string& source, bool isPrivileged) {
    if (check == "REQUIRED" || (check == "REQDADM" && isPrivileged)) {
        throw refusal(fmt::format("{} requires a user and password{}", source,
                                  check == "REQUIRED" ? "" : " of an administrator"));
    }
}

} // namespace

bool AdmissionRules::isAuthenticationOn() const {
    const std::optional<Definition> policy = loginPolicy(objects_);
    return policy && !policy->is(Attr::CHCKCLNT, "NONE");
}

bool AdmissionRules::checksPassword(const Applicant& applicant) const {
    const std::optional<Definition> policy = loginPolicy(objects_);
    return policy ? !policy->is(checkAttribute(applicant), "NONE")
                  : security_.findUser(applicant.claimedUser) != nullptr;
}

std::int64_t AdmissionRules::failedLoginDelay() const {
    const std::optional<Definition> policy = loginPolicy(objects_);
    return policy ? policy->number(Attr::FAILDLAY) : 0;
}

void requireProtection(const Definition& channel, const std::optional<Protection>& protection) {
    const std::string cipher(channel.text(Attr::SSLCIPH));
    if (wire::isWithdrawnCipherSpec(cipher)) {
        throw Refusal(Reason::UnsupportedCipherSuite, "channel {}: {}", channel.name, whyUnusable(channel));
    }
    const std::string_view peer = channel.text(Attr::SSLPEER);
    if (cipher.empty() && peer.empty()) {
        return;
    }
    const std::string start = "channel " + channel.name;
    if (!protection) {
        throw Refusal(Reason::UnsupportedCipherSuite, start + " requires TLS; set SSLCAFILE or SSLCIPHERSUITE");
    }
    if (!cipher.empty() && !wire::cipherSpecNamed(cipher).allows(protection->version, protection->suite)) {
        throw Refusal(Reason::UnsupportedCipherSuite,
                      "{} has SSLCIPH({}), but the client uses {}; set SSLCIPHERSUITE to match", start, cipher,
                      protection->suite);
    }
    if (protection->subject.empty() && (channel.is(Attr::SSLCAUTH, "REQUIRED") || !peer.empty())) {
        throw Refusal(Reason::SslInitializationError,
                      start + " requires a client certificate from an issuer in the queue manager's ca.crt; set "
                              "SSLCERTFILE and SSLKEYFILE");
    }
    if (!match::NamePattern(peer).matches(protection->subject)) {
        throw Refusal(Reason::SslPeerNameError, "SSLPEER of {} does not match the client's certificate, {}", start,
                      protection->subject);
    }
}

Principal AdmissionRules::admit(const Applicant& applicant) const {
    const std::optional<Definition> policy = loginPolicy(objects_);
    if (const std::string why = policy && !applicant.isOwner ? whyUnusable(*policy) : ""; !why.empty()) {
        throw refusal(fmt::format("CONNAUTH names AUTHINFO({}), and {}", policy->name, why));
    }
    const Rules rules = rulesFor(objects_, security_, applicant);
    blockAddresses(env_, rules, applicant);
    const Definition* mapping = chooseMapping(env_, rules, applicant);
    Principal principal = identify(objects_, applicant, mapping, policy);
    const bool isPrivileged = principal.isUnrestricted || security_.isAdministrator(principal.user);
    if (!applicant.isAuthenticated && policy && applicant.queueManager.empty()) {
        requireLogin(policy->text(checkAttribute(applicant)), fmt::format("AUTHINFO({})", policy->name), isPrivileged);
    }
    if (!applicant.isAuthenticated && mapping != nullptr) {
        requireLogin(mapping->text(Attr::CHCKCLNT), label(*mapping), isPrivileged);
    }
    if (!applicant.isAuthenticated && mapping == nullptr && isAuthenticationOn() &&
        isGuest(objects_, applicant, principal)) {
        requireLogin("REQUIRED", "channel " + applicant.channel, isPrivileged);
    }
    blockUsers(env_, rules, applicant, principal, isPrivileged);
    return principal;
}

} // namespace orchard::core
