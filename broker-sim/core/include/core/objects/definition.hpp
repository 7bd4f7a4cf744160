#pragma once

#include "core/objects/object_state.hpp"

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

/// An administered object.
///
/// Values are canonical text: keywords in upper case, numbers in decimal, bytes in hexadecimal, lists joined by
/// commas, and flags such as SHARE and NOSHARE as YES or NO under the positive name. An attribute that is absent has
/// its built-in default, so that stored objects need no change when attributes are added.
struct Definition {
    ObjectKind kind = ObjectKind::LocalQueue;
    std::string name;
    AttributeValues attributes;
    ObjectState state;

    /// The view lasts until any attribute is set.
    std::string_view text(Attr attribute) const;
    /// `otherwise` stands in for a keyword such as UNLIMITED.
    std::int64_t number(Attr attribute, std::int64_t otherwise = 0) const;
    bool is(Attr attribute, std::string_view value) const { return text(attribute) == value; }
    void set(Attr attribute, std::string_view value) { attributes.set(attribute, value); }
    void set(Attr attribute, std::int64_t value) { set(attribute, std::to_string(value)); }

    /// Sets ALTDATE and ALTTIME.
    void markAltered(Millis wallTime);
    /// The same. Sets CRDATE and CRTIME too if there is no `before`, and otherwise takes them and the state from that.
    void markDefined(const Definition* before, Millis wallTime);

    /// An estimate of what it takes beyond its own size. A subscription's whole topic is shared, and does not count.
    std::size_t heapBytes() const;

    std::string encode() const;
    static Definition decode(std::string_view bytes);
};

/// Whether the text may name a queue, topic object or queue manager.
bool isValidObjectName(std::string_view name);

/// The items of an attribute that is a list.
std::vector<std::string> itemsOf(std::string_view list);

} // namespace orchard::core
