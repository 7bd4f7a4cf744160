#pragma once

#include <api/catalogue.hpp>

namespace orchard::jndi {

/// A sentence on what the property does, or on why it does nothing.
inline std::string explanation(const api::PropertyInfo& property) {
    switch (property.effect) {
    case api::Effect::MigrationOnly:
        return "It belongs to the version 6 migration mode.";
    case api::Effect::DirectOnly:
        return "It belongs to TRANSPORT(DIRECT).";
    default:
        return std::string{property.summary};
    }
}

inline bool neverActs(const api::PropertyInfo& property) {
    return property.effect == api::Effect::None || property.effect == api::Effect::MigrationOnly ||
           property.effect == api::Effect::DirectOnly;
}

} // namespace orchard::jndi
