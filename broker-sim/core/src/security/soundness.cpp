// Refuses settings that could never work: a security rule that silently misses leaves a door open.

#include "core/base/refusal.hpp"
#include "core/security/password_hash.hpp"
#include "core/security/security.hpp"
#include "match/name_pattern.hpp"
#include "security/patterns.hpp"
#include "wire/charset.hpp"
#include "wire/cipher_spec.hpp"

#include <algorithm>

#include <arpa/inet.h>

namespace orchard::core {
namespace {

void require(bool condition, const std::string& text) {
    if (!condition) {
        throw std::invalid_argument(text);
    }
}

void requireUserName(std::string_view name) {
    const auto isForbidden = [](unsigned char each) {
        return each <= ' ' || each == 0x7F ||
               std::string_view(",*'\"()").find(static_cast<char>(each)) != std::string_view::npos;
    };
    require(!name.empty() && name.size() <= 64 && std::ranges::none_of(name, isForbidden),
            fmt::format("'{}' cannot name a user or group: that takes 1 to 64 bytes, without blanks, commas, quotes, "
                        "parentheses or *",
                        name));
}

void checkUser(const Definition& user) {
    requireUserName(user.name);
    require(user.name != anonymousUser, "the user nobody stands for clients without a login");
    const std::string_view hash = user.state.rare->passwordHash;
    require(hash.empty() || PasswordHash::parse(hash), "PWHASH takes what `orchard user hash` prints, not a password");
    std::ranges::for_each(itemsOf(user.text(Attr::GROUPS)), requireUserName);
}

void checkRecord(const Definition& record) {
    requireUserName(record.text(Attr::ENTITY));
    require(record.name == "@class" || isValidProfile(record.name),
            fmt::format("'{}' is not a profile: that is an object name with ?, * and at most one qualifier **",
                        record.name));
}

void checkNamePattern(const Definition& definition, Attr attribute) try {
    match::NamePattern(definition.text(attribute)).requireSatisfiable();
} catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", nameOf(attribute), error.what()));
}

void checkMapping(const Definition& rule) {
    require(rule.is(Attr::USERSRC, "MAP") != rule.text(Attr::MCAUSER).empty(), "USERSRC(MAP) and MCAUSER go together");
    for (const Attr attribute : {Attr::MCAUSER, Attr::CLNTUSER}) {
        if (!rule.text(attribute).empty()) {
            requireUserName(rule.text(attribute));
        }
    }
    require(rule.is(Attr::WARN, "NO") || rule.is(Attr::USERSRC, "NOACCESS"), "WARN(YES) is for rules that block");
    if (!rule.text(Attr::ADDRESS).empty()) {
        const AddressPattern checked(rule.text(Attr::ADDRESS));
    }
    checkNamePattern(rule, Attr::SSLPEER);
    checkNamePattern(rule, Attr::SSLCERTI);
}

void checkRule(const Definition& rule) {
    require(isValidChannelProfile(rule.name), fmt::format("'{}' is not a channel name, with or without *", rule.name));
    if (rule.is(Attr::TYPE, "BLOCKADDR")) {
        require(rule.name == "*", "TYPE(BLOCKADDR) is for all channels: write CHLAUTH('*')");
        for (const std::string& address : itemsOf(rule.text(Attr::ADDRLIST))) {
            const AddressPattern checked(address);
        }
    } else if (rule.is(Attr::TYPE, "BLOCKUSER")) {
        for (const std::string& user : itemsOf(rule.text(Attr::USERLIST))) {
            requireUserName(user == "*MQADMIN" ? Security::administrators : std::string_view(user));
        }
    } else {
        checkMapping(rule);
    }
}

void checkChannel(const Definition& channel) {
    if (!channel.text(Attr::MCAUSER).empty() && !channel.is(Attr::MCAUSER, "*NOACCESS")) {
        requireUserName(channel.text(Attr::MCAUSER));
    }
    if (!channel.text(Attr::SSLCIPH).empty() && !wire::isWithdrawnCipherSpec(channel.text(Attr::SSLCIPH))) {
        wire::cipherSpecNamed(channel.text(Attr::SSLCIPH));
    }
    checkNamePattern(channel, Attr::SSLPEER);
}

void checkCommInfo(const Definition& info) {
    const std::string group(info.text(Attr::GRPADDR));
    in_addr address{};
    const bool isName =
        group.find_first_not_of("0123456789.") != std::string::npos && group.find(':') == std::string::npos;
    require(isName || (inet_pton(AF_INET, group.c_str(), &address) == 1 && IN_MULTICAST(ntohl(address.s_addr))),
            fmt::format("GRPADDR({}) is neither a name nor an address from 224.0.0.0 to 239.255.255.255", group));
    if (!info.is(Attr::CCSID, "ASPUB")) {
        try {
            wire::requireCharset(static_cast<std::int32_t>(info.number(Attr::CCSID)));
        } catch (const wire::CharsetError& error) {
            throw std::invalid_argument(error.what());
        }
    }
}

} // namespace

void requireSound(const Definition& definition) try {
    if (definition.kind == ObjectKind::User) {
        checkUser(definition);
    } else if (definition.kind == ObjectKind::AuthorityRecord) {
        checkRecord(definition);
    } else if (definition.kind == ObjectKind::ChannelRule) {
        checkRule(definition);
    } else if (definition.kind == ObjectKind::Channel) {
        checkChannel(definition);
    } else if (definition.kind == ObjectKind::CommInfo) {
        checkCommInfo(definition);
    }
} catch (const std::invalid_argument& error) {
    throw Refusal(Reason::CommandFailed, error.what());
}

} // namespace orchard::core
