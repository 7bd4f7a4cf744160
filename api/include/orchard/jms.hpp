#pragma once

/// The whole messaging API. docs/reference/programming.md describes it.
#include <orchard/jms/connection.hpp>
#include <orchard/jms/connection_factory.hpp>
#include <orchard/jms/context.hpp>
#include <orchard/jms/log.hpp>
#include <orchard/jms/requester.hpp>
#include <orchard/version.hpp>
