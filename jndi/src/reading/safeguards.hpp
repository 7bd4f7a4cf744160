#pragma once

#include "reading/expression.hpp"

#include <api/catalogue.hpp>

namespace orchard::jndi {

/// Throws JMSException if a gap in the value would switch off TLS, a login, a client id or an anchor.
/// An empty variable or file is more often a secret that failed to arrive than a decision.
void requireSafeguardsKept(const api::PropertyInfo& property, const Expression::Value& value);

} // namespace orchard::jndi
