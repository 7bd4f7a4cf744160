#pragma once

#include <cli/mqsc_client.hpp>

namespace orchard::cli {

/// Finds a subscription by its whole name, its SUBID, or the name that a JMS program has for it. The factory's CLIENTID
/// and BROKERPUBQ choose between those that have the same JMS name. The result has SUB, SUBID, DEST and DESTQMGR.
/// Throws unless there is exactly one.
admin::Reply findSubscription(MqscClient& client, const jms::ConnectionFactory& factory, const std::string& name);

} // namespace orchard::cli
