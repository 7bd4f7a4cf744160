#include "core/objects/object_state.hpp"

namespace orchard::core {
namespace {

constexpr std::string_view requestedPrefix = "_STATED_";

/// Gives each member with the name that it is stored under.
void forEachMember(auto& state, auto visit) {
    visit("_ID", state.queueId);
    visit("_MANAGED", state.isManaged);
    visit("_CREATOR", state.creator);
    visit("_ASIDE", state.setAside);
    visit("_TOPIC", state.topic);
    visit("_BLOCKED", state.blockedTopics);
    visit("_NOLOCAL", state.excludedOrigin);
    visit("_CREATED", state.createdAt);
    visit("_IDLESINCE", state.idleSince);
    visit("_GROUPED", state.isGrouped);
    visit("_SHARED", state.isShared);
    visit("_NEWONLY", state.newPublicationsOnly);
    visit("_JMSNAME", state.jmsName);
    visit("_FORMERLY", state.formerNames);
    visit("_STATED__GROUPED", state.requestedGrouping);
    visit("_STATEMENTS", state.versions);
    visit("_STATEMENT", state.version);
    visit("_LISTENER", state.multicastListener);
    visit("_CLUSTER", state.cluster);
    visit("_RELAYED", state.isRelayed);
    visit("_IDENTITY", state.registration.identity);
    visit("_MANAGER", state.registration.manager);
    visit("_OPTIONS", state.registration.options);
    visit("_INFORM", state.registration.informsIfRetained);
    visit("_PERSISTENT", state.registration.persistence);
    visit("_STREAM", state.registration.streamLength);
    visit("_POINT", state.registration.pointLength);
    visit("_MEMBERS", state.registration.members);
    visit("_EXCLUSIVE", state.registration.isExclusive);
    visit("_PWHASH", state.passwordHash);
    visit("_GUEST", state.guestUser);
}

/// Empty for a member that has its default.
template <class Member>
std::string storedForm(const Member& member) {
    if (member == Member()) {
        return {};
    }
    if constexpr (std::is_same_v<Member, bool>) {
        return "YES";
    } else if constexpr (std::is_same_v<Member, SharedText>) {
        return std::string(member.view());
    } else if constexpr (requires { member.size(); }) {
        std::string bytes;
        wire::Writer writer(bytes, wire::ByteOrder::Little);
        for (const auto& item : member) {
            if constexpr (requires { item.size(); }) {
                writer.counted(item);
            } else {
                writer.int64(item);
            }
        }
        return bytes;
    } else {
        return std::to_string(*std::optional<std::int64_t>(member));
    }
}

template <class Member>
void readStored(Member& member, std::string_view value) {
    if constexpr (std::is_same_v<Member, bool>) {
        member = value == "YES";
    } else if constexpr (std::is_same_v<Member, SharedText>) {
        member = value;
    } else if constexpr (requires { member.size(); }) {
        for (wire::Reader reader(value, wire::ByteOrder::Little); !reader.rest().empty();) {
            if constexpr (requires { member.front().size(); }) {
                member.emplace_back(reader.counted());
            } else {
                member.push_back(reader.int64());
            }
        }
    } else if (const std::optional<std::int64_t> number = api::parseInteger(value)) {
        member = *number;
    }
}

} // namespace

void ObjectState::write(wire::Writer& writer) const {
    const auto writeOne = [&writer](std::string_view name, const auto& member) {
        if (const std::string value = storedForm(member); !value.empty()) {
            writer.counted(name);
            writer.counted(value);
        }
    };
    forEachMember(*this, writeOne);
    for (const auto& [attribute, value] : requested) {
        writeOne(std::string(requestedPrefix).append(nameOf(attribute)), value);
    }
}

void ObjectState::read(std::string_view name, std::string_view value) {
    forEachMember(*this, [&](std::string_view storedName, auto& member) {
        if (storedName == name) {
            readStored(member, value);
        }
    });
    if (name.starts_with(requestedPrefix) && !value.empty()) {
        if (const std::optional<Attr> attribute = attributeNamed(name.substr(requestedPrefix.size()))) {
            requested[*attribute] = value;
        }
    }
}

} // namespace orchard::core
