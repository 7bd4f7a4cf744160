#pragma once

#include "core/objects/definition.hpp"

#include <span>

namespace orchard::core {

/// A set of object kinds.
using Kinds = std::uint32_t;
constexpr Kinds kindsOf(ObjectKind kind) {
    return Kinds{1} << static_cast<int>(kind);
}

enum class ValueType {
    Text,     ///< up to `most` bytes
    Name,     ///< blank, or an object name of up to `most` characters
    Number,   ///< from `least` to `most`, or one of the keywords
    Keyword,  ///< one of the keywords
    Flag,     ///< written as NAME or NONAME
    Bytes,    ///< up to `most` bytes in hexadecimal, filled up with zeros
    Names,    ///< up to `most` names
    Keywords, ///< any of the keywords
    Texts,    ///< up to `most` texts without commas
};

/// The values that an attribute takes.
struct Domain {
    ValueType type = ValueType::Text;
    std::int64_t least = 0;
    std::int64_t most = 0;
    /// Separated by blanks.
    std::string_view keywords;

    bool isList() const { return type == ValueType::Names || type == ValueType::Keywords || type == ValueType::Texts; }
};

enum class Access {
    Alterable,
    Fixed,    ///< set when the object is created
    ReadOnly, ///< set or worked out by the queue manager
};

enum class Effect {
    Acts,
    Describes,   ///< meant for people, or reports a fact
    None,        ///< stored and displayed, with a notice
    Unsupported, ///< refused unless it switches the feature off, since storing it would mislead
};

/// How the MQ interface knows an attribute.
struct MqNumbers {
    /// Its MQIA_ or MQCA_ number, or 0.
    std::int32_t selector = 0;
    /// The numbers of its keywords, as in "NO=0 YES=1".
    std::string_view keywords;

    std::optional<std::int32_t> numberOf(std::string_view keyword) const;
};

/// One row of the table that DEFINE, ALTER, DISPLAY, WHERE, MQINQ, the dump and the reference page follow.
struct Attribute {
    Attr id;
    Kinds kinds = 0;
    Domain domain;
    /// In the canonical form of Definition.
    std::string_view initial;
    Effect effect = Effect::None;
    std::string_view description;
    Access access = Access::Alterable;
    /// For a channel, the values of CHLTYPE that have it, separated by blanks. Empty for all.
    std::string_view channelTypes = {};
    MqNumbers mq = {};

    std::string_view name() const { return nameOf(id); }
    bool appliesTo(const Definition& definition) const;
};

/// An attribute may have several rows, for different kinds.
std::span<const Attribute> attributeTable();
/// By name.
const std::vector<const Attribute*>& attributesOf(ObjectKind kind);
/// These three give null if there is none.
const Attribute* findAttribute(ObjectKind kind, Attr attribute);
const Attribute* findAttribute(ObjectKind kind, std::string_view name);
const Attribute* findSelector(std::int32_t selector);
/// Empty for an attribute that the kind lacks.
std::string_view builtInDefault(ObjectKind kind, Attr attribute);

} // namespace orchard::core
