#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::core {

/// The numbers are stored: add new kinds at the end.
enum class ObjectKind : std::int32_t {
    QueueManager,
    LocalQueue,
    ModelQueue,
    AliasQueue,
    RemoteQueue,
    Topic,
    Subscription,
    Channel,
    Listener,
    Namelist,
    Service,
    Process,
    AuthInfo,
    CommInfo,
    ClientChannel,
    User,
    AuthorityRecord,
    ChannelRule,
};

constexpr bool isQueue(ObjectKind kind) {
    return kind >= ObjectKind::LocalQueue && kind <= ObjectKind::RemoteQueue;
}

/// An administered object, with its attributes under their MQSC names.
///
/// Values are canonical text: keywords in upper case, numbers in decimal, bytes in hexadecimal, lists joined by
/// commas, and flags such as SHARE and NOSHARE as YES or NO under the positive name. An attribute that is absent has
/// its built-in default, so that stored objects need no change when attributes are added.
/// Names that start with `_` are the queue manager's own: not shown, not copied, and kept through every change.
struct Definition {
    ObjectKind kind = ObjectKind::LocalQueue;
    std::string name;
    std::map<std::string, std::string, std::less<>> attributes;

    std::string_view text(std::string_view attribute) const;
    /// `otherwise` stands in for a keyword such as UNLIMITED.
    std::int64_t number(std::string_view attribute, std::int64_t otherwise = 0) const;
    bool is(std::string_view attribute, std::string_view value) const { return text(attribute) == value; }
    void set(std::string_view attribute, std::string_view value);
    void set(std::string_view attribute, std::int64_t value) { set(attribute, std::to_string(value)); }

    std::string encode() const;
    static Definition decode(std::string_view bytes);
};

/// From the attribute table. Empty for an attribute that it lacks.
std::string_view builtInDefault(ObjectKind kind, std::string_view attribute);

/// The SYSTEM.* objects of a new queue manager, with only the attributes that differ from the built-in defaults.
const std::vector<Definition>& systemObjects();

/// Whether the text may name a queue, topic object or queue manager.
bool isValidObjectName(std::string_view name);

} // namespace orchard::core
