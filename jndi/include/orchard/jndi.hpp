#pragma once

/// The JSON directory of connection factories and destinations. docs/directory.md is its guide.
#include <orchard/jms.hpp>
#include <orchard/jndi/exceptions.hpp>
#include <orchard/jndi/initial_context.hpp>
#include <orchard/jndi/tools.hpp>
