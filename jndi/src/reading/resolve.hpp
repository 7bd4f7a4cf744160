#pragma once

#include "reading/directory.hpp"
#include "reading/expression.hpp"

#include <api/catalogue.hpp>
#include <api/destination_data.hpp>

namespace orchard::jndi {

/// Throws IllegalArgumentException if the JSON value is of no use for the property.
Expression expressionAt(const api::PropertyInfo& property, const Place& place);
/// What is wrong with a value, as far as that shows without reading the environment or any file.
std::optional<std::string> problemWith(const api::PropertyInfo& property, const Place& place);

/// Whether it can be looked up. A destination without a name can only be inherited from.
bool isComplete(const Binding& binding);
std::string incompleteMessage(const Binding& binding);

/// Evaluates these values of the binding. A destination's name is among the result.
/// Throws ConfigurationException.
api::Settings resolve(const Binding& binding, const Values& values);
jms::Destination resolveDestination(const Binding& binding, const Values& values);

} // namespace orchard::jndi
