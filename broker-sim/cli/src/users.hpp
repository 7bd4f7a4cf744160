#pragma once

#include "connection_options.hpp"

#include <vector>

/// What `orchard user` does. Each action is one MQSC command, for a running queue manager or for a data folder.
namespace orchard::cli {

struct UserOptions {
    ConnectionOptions connection;
    /// If empty, a running queue manager is asked.
    std::string dataFolder;
    std::string name;
    std::vector<std::string> groups;
};

void addUser(const UserOptions& options);
void changePassword(const UserOptions& options);
void changeGroups(const UserOptions& options);
void removeUser(const UserOptions& options);
void listUsers(const UserOptions& options);
void printHash();

} // namespace orchard::cli
