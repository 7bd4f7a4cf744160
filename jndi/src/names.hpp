#pragma once

#include <api/property.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::jndi {

constexpr std::size_t maxNameLength = 1024;
constexpr std::size_t maxNameLevels = 30;

/// The full name of `name` within `context`: levels joined by single slashes, with no blanks around them.
/// The root's name is empty. Throws InvalidNameException.
std::string joinName(std::string_view context, std::string_view name);
std::string parentName(std::string_view name);
/// What follows `context` in a name that lies below it; nothing for any other name.
std::optional<std::string> relativeName(std::string_view context, std::string_view name);

struct TypeName {
    std::string_view name;
    std::string_view shortName;
    api::ObjectKind kind;
};

inline constexpr TypeName typeNames[] = {
    {"ConnectionFactory", "CF", api::ObjectKind::Factory},
    {"TopicConnectionFactory", "TCF", api::ObjectKind::Factory},
    {"QueueConnectionFactory", "QCF", api::ObjectKind::Factory},
    {"Topic", "T", api::ObjectKind::Topic},
    {"Queue", "Q", api::ObjectKind::Queue},
};

/// By either name, in any letter case; else null.
const TypeName* findType(std::string_view name);
const TypeName& plainType(api::ObjectKind kind);
/// QUEUE or TOPIC.
api::Property nameProperty(api::ObjectKind destinationKind);

/// "; did you mean 'x'?", or nothing if no candidate is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

} // namespace orchard::jndi
