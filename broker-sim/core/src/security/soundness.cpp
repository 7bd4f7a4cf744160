// Refuses settings that could never work: a security rule that silently misses leaves a door open.

#include "core/password_hash.hpp"
#include "core/refusal.hpp"
#include "core/security.hpp"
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
            "'" + std::string(name) +
                "' cannot name a user or group: that takes 1 to 64 bytes, without blanks, commas, quotes, "
                "parentheses or *");
}

void checkUser(const Definition& user) {
    requireUserName(user.name);
    require(user.name != Security::anonymous, "the user nobody stands for clients without a login");
    const std::string_view hash = user.text(PasswordHash::attribute);
    require(hash.empty() || PasswordHash::parse(hash), "PWHASH takes what `orchard user hash` prints, not a password");
    std::ranges::for_each(itemsOf(user.text("GROUPS")), requireUserName);
}

void checkRecord(const Definition& record) {
    requireUserName(record.text("ENTITY"));
    require(record.name == "@class" || isValidProfile(record.name),
            "'" + record.name + "' is not a profile: that is an object name with ?, * and at most one qualifier **");
}

void checkNamePattern(const Definition& definition, std::string_view attribute) {
    try {
        match::NamePattern(definition.text(attribute)).requireSatisfiable();
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(std::string(attribute) + ": " + error.what());
    }
}

void checkMapping(const Definition& rule) {
    require(rule.is("USERSRC", "MAP") != rule.text("MCAUSER").empty(), "USERSRC(MAP) and MCAUSER go together");
    for (const std::string_view attribute : {"MCAUSER", "CLNTUSER"}) {
        if (!rule.text(attribute).empty()) {
            requireUserName(rule.text(attribute));
        }
    }
    require(rule.is("WARN", "NO") || rule.is("USERSRC", "NOACCESS"), "WARN(YES) is for rules that block");
    if (!rule.text("ADDRESS").empty()) {
        const AddressPattern checked(rule.text("ADDRESS"));
    }
    checkNamePattern(rule, "SSLPEER");
    checkNamePattern(rule, "SSLCERTI");
}

void checkRule(const Definition& rule) {
    require(isValidChannelProfile(rule.name), "'" + rule.name + "' is not a channel name, with or without *");
    if (rule.is("TYPE", "BLOCKADDR")) {
        require(rule.name == "*", "TYPE(BLOCKADDR) is for all channels: write CHLAUTH('*')");
        for (const std::string& address : itemsOf(rule.text("ADDRLIST"))) {
            const AddressPattern checked(address);
        }
    } else if (rule.is("TYPE", "BLOCKUSER")) {
        for (const std::string& user : itemsOf(rule.text("USERLIST"))) {
            requireUserName(user == "*MQADMIN" ? Security::administrators : std::string_view(user));
        }
    } else {
        checkMapping(rule);
    }
}

void checkChannel(const Definition& channel) {
    if (!channel.text("MCAUSER").empty() && !channel.is("MCAUSER", "*NOACCESS")) {
        requireUserName(channel.text("MCAUSER"));
    }
    if (!channel.text("SSLCIPH").empty()) {
        wire::cipherSpecNamed(channel.text("SSLCIPH"));
    }
    checkNamePattern(channel, "SSLPEER");
}

void checkCommInfo(const Definition& info) {
    const std::string group(info.text("GRPADDR"));
    in_addr address{};
    const bool isName =
        group.find_first_not_of("0123456789.") != std::string::npos && group.find(':') == std::string::npos;
    require(isName || (inet_pton(AF_INET, group.c_str(), &address) == 1 && IN_MULTICAST(ntohl(address.s_addr))),
            "GRPADDR(" + group + ") is neither a name nor an address from 224.0.0.0 to 239.255.255.255");
    if (!info.is("CCSID", "ASPUB")) {
        try {
            wire::requireCharset(static_cast<std::int32_t>(info.number("CCSID")));
        } catch (const wire::CharsetError& error) {
            throw std::invalid_argument(error.what());
        }
    }
}

} // namespace

void requireSound(const Definition& definition) {
    try {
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
}

} // namespace orchard::core
