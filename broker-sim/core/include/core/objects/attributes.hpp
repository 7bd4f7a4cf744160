#pragma once

#include "core/objects/definition.hpp"
#include "wire/pcf.hpp"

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
    Disables,    ///< stored, but with any value except its default the object is refused when it is used
    Discarded,   ///< a secret that Orchard has no use for: accepted with a notice, and not kept
};

/// How PCF and MQINQ know an attribute, an option or a heading.
struct MqNumbers {
    /// Its number, or 0. The range that it lies in says whether values are integers, strings or bytes.
    std::int32_t selector = 0;
    /// The numbers of its keywords, as in "NO=0 YES=1".
    std::string_view keywords;

    bool isInteger() const { return selector <= 2000; }
    bool isBytes() const { return selector > 7000; }
    /// Takes a keyword or a decimal number.
    std::optional<std::int32_t> numberOf(std::string_view value) const;
    /// The keyword with that number, or else the number in decimal.
    std::string valueOf(std::int32_t number) const;
    /// Takes a value in the canonical form of Definition. Absent if it is a keyword that has no number.
    std::optional<wire::pcf::Parameter> toPcf(std::string_view value, bool isList) const;
};

/// One row of the table that DEFINE, ALTER, DISPLAY, WHERE, PCF, MQINQ, the dump and the reference page follow.
struct Attribute {
    Attr id;
    Kinds kinds = 0;
    Domain domain;
    /// In the canonical form of Definition.
    std::string_view initial;
    Effect effect = Effect::None;
    std::string_view description;
    Access access = Access::Alterable;
    /// The values of CHLTYPE, AUTHTYPE or a listener's TRPTYPE that have it, and those for which it has its effect.
    /// They are separated by blanks. Empty for all.
    std::string_view types = {};
    std::string_view actingTypes = {};
    MqNumbers mq = {};

    std::string_view name() const { return nameOf(id); }
    bool appliesTo(const Definition& definition) const;
    Effect effectOn(const Definition& definition) const;
};

/// An attribute may have several rows, for different kinds.
std::span<const Attribute> attributeTable();
/// By name.
const std::vector<const Attribute*>& attributesOf(ObjectKind kind);
/// These three give null if there is none.
const Attribute* findAttribute(ObjectKind kind, Attr attribute);
const Attribute* findAttribute(ObjectKind kind, std::string_view name);
const Attribute* findSelector(Kinds kinds, std::int32_t selector);
/// Empty for an attribute that the kind lacks.
std::string_view builtInDefault(ObjectKind kind, Attr attribute);

/// The attribute that divides a kind into types, if it has one.
std::optional<Attr> typeAttributeOf(ObjectKind kind);
/// Why the object is only stored, as in "Orchard cannot serve SCYEXIT(x)". Empty if it can be used.
std::string whyUnusable(const Definition& definition);

/// How PCF tells what an object is.
struct MqIdentity {
    std::int32_t objectType = 0;
    std::int32_t nameSelector = 0;
    /// Only for a queue.
    std::int32_t queueType = 0;
};
MqIdentity mqIdentityOf(ObjectKind kind);

} // namespace orchard::core
