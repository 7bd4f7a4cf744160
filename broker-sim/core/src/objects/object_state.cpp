#include "core/objects/object_state.hpp"

namespace orchard::core {
namespace {

constexpr std::string_view requestedPrefix = "_STATED_", jmsNameKey = "_JMSNAME";

/// These two give each member with the name that it is stored under.
void forEachMember(auto& state, auto visit) {
    visit("_ID", state.queueId);
    visit("_MANAGED", state.isManaged);
    visit("_TOPIC", state.topic);
    visit("_CREATED", state.createdAt);
    visit("_IDLESINCE", state.idleSince);
    visit("_GROUPED", state.isGrouped);
    visit("_SHARED", state.isShared);
    visit("_NEWONLY", state.newPublicationsOnly);
    visit("_STATED__GROUPED", state.requestedGrouping);
    visit("_RELAYED", state.isRelayed);
}

void forEachRareMember(auto& state, auto visit) {
    visit("_CREATOR", state.creator);
    visit("_ASIDE", state.setAside);
    visit("_BLOCKED", state.blockedTopics);
    visit("_NOLOCAL", state.excludedOrigin);
    visit("_FORMERLY", state.formerNames);
    visit("_STATEMENTS", state.versions);
    visit("_STATEMENT", state.version);
    visit("_LISTENER", state.multicastListener);
    visit("_CLUSTER", state.cluster);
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

void ObjectState::write(wire::Writer& writer, std::string_view objectName) const {
    const auto writeText = [&writer](std::string_view name, std::string_view value) {
        if (!value.empty()) {
            writer.counted(name);
            writer.counted(value);
        }
    };
    const auto writeOne = [&](std::string_view name, const auto& member) { writeText(name, storedForm(member)); };
    forEachMember(*this, writeOne);
    forEachRareMember(*rare, writeOne);
    writeText(jmsNameKey, objectName.substr(0, jmsNameLength));
    for (const auto& [attribute, value] : rare->requested) {
        writeText(std::string(requestedPrefix).append(nameOf(attribute)), value);
    }
}

void ObjectState::read(std::string_view name, std::string_view value) {
    bool isRead = false;
    const auto readOne = [&](std::string_view storedName, auto& member) {
        if (storedName == name) {
            readStored(member, value);
            isRead = true;
        }
    };
    forEachMember(*this, readOne);
    if (name == jmsNameKey) {
        jmsNameLength = static_cast<std::uint16_t>(value.size());
    } else if (!isRead) {
        forEachRareMember(rare.edit(), readOne);
    }
    if (name.starts_with(requestedPrefix) && !value.empty()) {
        if (const std::optional<Attr> attribute = attributeNamed(name.substr(requestedPrefix.size()))) {
            rare.edit().requested.set(*attribute, value);
        }
    }
}

} // namespace orchard::core
