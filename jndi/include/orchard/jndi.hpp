#pragma once

/// The JSON directory of connection factories and destinations. docs/reference/directory.md describes it.
#include <orchard/jms.hpp>
#include <orchard/jndi/exceptions.hpp>
#include <orchard/jndi/initial_context.hpp>
#include <orchard/jndi/tools.hpp>
