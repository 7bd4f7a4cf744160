#pragma once

#include "reading/expression.hpp"

#include <api/catalogue.hpp>

namespace orchard::jndi {

/// Throws JMSException if an empty substitution would switch off TLS, a login, a client id or an anchor. An empty
/// variable or file usually means that a secret was not delivered.
void requireSafeguardsKept(const api::PropertyInfo& property, const Expression::Value& value);

} // namespace orchard::jndi
