#include "users.hpp"

#include "password.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <server/offline_security.hpp>
#include <server/passwords.hpp>

#include <fmt/core.h>

#include <filesystem>
#include <iostream>

namespace orchard::cli {
namespace {

admin::Reply runOnFolder(const std::string& folder, const std::string& command) {
    try {
        return server::runSecurityCommand(folder, command);
    } catch (const core::StoreError& error) {
        throw std::runtime_error(
            fmt::format("{}; for a queue manager that is running, leave out --data", error.what()));
    }
}

admin::Reply runOnBroker(const ConnectionOptions& connection, const std::string& command) {
    try {
        return MqscClient(connection.queueManagerFactory()).run(command);
    } catch (const jms::JMSException& error) {
        if (error.reason() != static_cast<int>(wire::Reason::HostNotAvailable)) {
            throw;
        }
        throw std::runtime_error(fmt::format("{}; for a queue manager that is not running, give --data", error.what()));
    }
}

admin::Reply run(const UserOptions& options, const std::string& command) {
    return options.dataFolder.empty() ? runOnBroker(options.connection, command)
                                      : runOnFolder(options.dataFolder, command);
}

void requireSuccess(const admin::Reply& reply) {
    if (!reply.succeeded()) {
        // Shows only the last record, because for a syntax error the others repeat the password's hash.
        throw std::runtime_error(reply.records.back().text);
    }
}

/// Only adding a user makes a data folder, so that a mistyped path is not taken for a folder without users.
void requireFolder(const UserOptions& options) {
    if (!options.dataFolder.empty() && !std::filesystem::exists(options.dataFolder)) {
        throw std::runtime_error("there is no data folder " + options.dataFolder);
    }
}

std::string setUser(const UserOptions& options) {
    return "SET USER(" + admin::quoted(options.name) + ") ";
}

std::string groupsParameter(const UserOptions& options) {
    std::vector<std::string> groups;
    for (const std::string& group : options.groups) {
        groups.push_back(admin::quoted(group));
    }
    return "GROUPS(" + (groups.empty() ? "''" : api::joined(groups, ",")) + ") ";
}

std::string newHash() {
    return server::hashPassword(obtainNewPassword()).text();
}

} // namespace

void addUser(const UserOptions& options) {
    requireSuccess(
        run(options, setUser(options) + groupsParameter(options) + "ACTION(ADD) PWHASH('" + newHash() + "')"));
}

void changePassword(const UserOptions& options) {
    requireFolder(options);
    requireSuccess(run(options, setUser(options) + "ACTION(CHANGE) PWHASH('" + newHash() + "')"));
}

void changeGroups(const UserOptions& options) {
    requireFolder(options);
    requireSuccess(run(options, setUser(options) + groupsParameter(options) + "ACTION(CHANGE)"));
}

void removeUser(const UserOptions& options) {
    requireFolder(options);
    requireSuccess(run(options, "DELETE USER(" + admin::quoted(options.name) + ')'));
}

void listUsers(const UserOptions& options) {
    requireFolder(options);
    const admin::Reply reply = run(options, "DISPLAY USER(*) GROUPS");
    if (reply.reason != wire::Reason::UnknownObjectName) {
        requireSuccess(reply);
    }
    for (const admin::Record& record : reply.records) {
        std::vector<std::string> words;
        for (const admin::Field& field : record.fields) {
            std::ranges::copy(api::split(field.value, ","), std::back_inserter(words));
        }
        std::cout << admin::printable(api::joined(words, " ")) << (words.empty() ? "" : "\n");
    }
}

void printHash() {
    std::cout << newHash() << '\n';
}

} // namespace orchard::cli
