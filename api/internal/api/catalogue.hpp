#pragma once

#include <api/property.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace orchard::api {

struct Word {
    std::string_view name;
    std::int64_t code;
};

/// The values that a property takes.
struct ValueRule {
    enum class Kind {
        Text,
        Secret, ///< Never shown, never trimmed.
        File,   ///< A file's name or URL, which a directory makes absolute.
        Number, ///< From `least` to `most`, or one of `words`.
        Choice, ///< One of `words`, by name or code. Of words with one code, the first is the standard one.
        List,   ///< Some of `words`.
    };

    Kind kind = Kind::Text;
    std::vector<Word> words;
    /// For text these bound the length, and a `most` of 0 means no bound of its own.
    std::int64_t least = 0;
    std::int64_t most = 0;
    /// A further test, which returns what is wrong with the value, or nothing.
    std::string (*objection)(std::string_view value) = nullptr;
    /// How to describe the values, where the other members are not enough.
    std::string_view form;
};

enum class Effect {
    Acts,
    ActsOverTcp,   ///< Not with TRANSPORT(BIND).
    MigrationOnly, ///< Belongs to the version 6 mode, which Orchard does not have.
    DirectOnly,    ///< Belongs to TRANSPORT(DIRECT), which Orchard does not have.
    None,
    Refused, ///< Any value but the default is refused, because ignoring it would weaken security.
};

/// The order and headings of the reference page. Redirecting a factory clears Address and Security.
enum class PropertyGroup { Address, Security, Connection, Sessions, Destinations, Compatibility };

/// All that is known of one property. Files, URIs, importers, the schema and the reference page follow from it.
struct PropertyInfo {
    Property key;
    /// The long name, then the short one, then other spellings.
    std::vector<std::string_view> names;
    /// A bit mask of ObjectKind values.
    unsigned objects;
    ValueRule rule;
    std::string_view defaultValue;
    Effect effect;
    std::string_view summary;
    /// Its name in a destination's URI.
    std::string_view uriName;
    /// A second name under which a .bindings file may keep it.
    std::string_view storedName;
    PropertyGroup group;

    std::string name() const { return std::string{names.front()}; }
    bool appliesTo(ObjectKind kind) const noexcept { return (objects & static_cast<unsigned>(kind)) != 0; }
    /// Whether a directory may give its value as a JSON array.
    bool takesArray() const noexcept {
        return rule.kind == ValueRule::Kind::List || key == Property::ConnectionNameList || key == Property::Anchors;
    }
};

constexpr std::size_t maxValueLength = 65536;

const std::vector<PropertyInfo>& catalogue();
const PropertyInfo& describe(Property property);

/// By any of its names, in any letter case. Null if this kind of object has no such property.
const PropertyInfo* findProperty(std::string_view name, ObjectKind kind);
/// The same, but throws IllegalArgumentException with the nearest valid name.
const PropertyInfo& requireProperty(std::string_view name, ObjectKind kind);

/// The value's standard spelling; empty means "not set". Throws IllegalArgumentException.
std::string standardValue(const PropertyInfo& property, std::string_view value);
/// The number that a standard value of a Number or Choice stands for.
std::int64_t valueCode(const PropertyInfo& property, std::string_view standard);
/// For people, such as "1 to 65535" or "BIND or CLIENT".
std::string describeValues(const ValueRule& rule);
/// "connection factory", "queue" or "topic".
std::string kindName(ObjectKind kind);

} // namespace orchard::api
