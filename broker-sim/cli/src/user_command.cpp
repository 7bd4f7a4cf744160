#include "exit.hpp"
#include "subcommands.hpp"

#include <admin/lexer.hpp>
#include <api/text.hpp>
#include <cli/mqsc_client.hpp>
#include <server/offline_security.hpp>
#include <server/passwords.hpp>
#include <store/postgres.hpp>

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <filesystem>
#include <iostream>
#include <unistd.h>

namespace orchard::cli {
namespace {

struct UserOptions {
    ConnectionOptions connection;
    /// If empty, a running queue manager is asked.
    std::string dataFolder;
    std::string name;
    std::vector<std::string> groups;
};

/// Each action is one MQSC command, for a running queue manager or for a data folder.
admin::Reply run(const UserOptions& options, const std::string& command) try {
    return options.dataFolder.empty() ? MqscClient(options.connection.queueManagerFactory()).run(command)
                                      : server::runSecurityCommand(options.dataFolder, command);
} catch (const core::StoreError& error) {
    throw std::runtime_error(fmt::format("{}; for a queue manager that is running, leave out --data", error.what()));
} catch (const jms::JMSException& error) {
    if (error.reason() != static_cast<int>(wire::Reason::HostNotAvailable)) {
        throw;
    }
    throw std::runtime_error(fmt::format("{}; for a queue manager that is not running, give --data", error.what()));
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

/// Asked for twice if standard input is a terminal, and otherwise its first line.
std::string obtainNewPassword() {
    // Longer than a password may be, so that one that is too long is refused and not cut short.
    std::array<char, 2048> typed{};
    if (isatty(STDIN_FILENO) == 0) {
        std::cin.get(typed.data(), typed.size());
    } else if (EVP_read_pw_string(typed.data(), static_cast<int>(typed.size()) - 1, "New password: ", 1) != 0) {
        throw std::runtime_error{"the same password was not typed twice"};
    }
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string_view line = typed.data();
    if (static_cast<std::size_t>(std::cin.gcount()) > line.size()) {
        throw std::runtime_error{"the password has a zero byte; save it as UTF-8"};
    }
    line.remove_prefix(line.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    return std::string(line.substr(0, line.find('\r')));
}

std::string newHash() {
    return server::hashPassword(obtainNewPassword()).text();
}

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

} // namespace

void addUserCommand(CLI::App& app) {
    const auto options = std::make_shared<UserOptions>();
    CLI::App& user = *app.add_subcommand("user", "Manage users, passwords and groups, also before the first start");
    user.require_subcommand(1);
    user.footer("A new password is asked for on a terminal, and is otherwise the first line of standard input.");

    const auto add = [&](const char* name, const char* description, void (*action)(const UserOptions&), bool isNamed) {
        CLI::App& command = *user.add_subcommand(name, description);
        if (isNamed) {
            addText(command, "NAME", options->name, "", "The user")->required();
        }
        addConnectionOptions(command, options->connection);
        addText(command, "--data", options->dataFolder, "DIR",
                "Work on this data folder, not on a running queue manager")
            ->excludes("--server", "--channel", "--qmgr", "--user", "--directory");
        command.callback([options, action] {
            if (store::isDatabaseUrl(options->dataFolder)) {
                throw UsageError("--data takes a folder; for a queue manager in a database, leave it out while that "
                                 "runs, or give serve --mqsc a script with SET USER");
            }
            action(*options);
        });
        return &command;
    };
    add("add", "Add a user, with a password", addUser, true)
        ->add_option("--group", options->groups, "Put it in this group; those in mqm are administrators")
        ->type_name("NAME")
        ->allow_extra_args(false);
    add("password", "Give a user a new password", changePassword, true);
    add("groups", "Put a user in just these groups", changeGroups, true)
        ->add_option("GROUP", options->groups, "Its groups")
        ->type_name("");
    add("remove", "Remove a user and its authority, and end its connections", removeUser, true);
    add("list", "Print each user with its groups", listUsers, false);
    user.add_subcommand("hash", "Print a new password's hash, for SET USER PWHASH in a script")->callback([] {
        std::cout << newHash() << '\n';
    });
}

} // namespace orchard::cli
