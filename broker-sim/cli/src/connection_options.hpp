#pragma once

#include <orchard/jms/connection_factory.hpp>
#include <orchard/jms/destination.hpp>

#include <string>
#include <vector>

namespace orchard::cli {

/// How a client command finds its queue manager. An empty member was not given.
struct ConnectionOptions {
    std::string server;
    std::string channel;
    std::string queueManager;
    std::string user;
    std::string passwordFile;
    std::string clientId;
    /// A base and its overlays.
    std::vector<std::string> directory;
    std::string factoryName;

    /// The directory's factory, or else MQSERVER's, with the other options on top. It may prompt for the password.
    jms::ConnectionFactory factory() const;
    /// The same, for a command that only a queue manager can serve.
    jms::ConnectionFactory queueManagerFactory() const;
    /// From a URI, or a name in the directory.
    jms::Destination destination(const std::string& nameOrUri) const;
    /// The same. Without a directory it also takes a bare queue name.
    jms::Queue queue(const std::string& nameOrUri) const;

    bool operator==(const ConnectionOptions&) const = default;
};

} // namespace orchard::cli
