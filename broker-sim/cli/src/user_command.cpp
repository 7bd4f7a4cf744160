#include "subcommands.hpp"
#include "users.hpp"

namespace orchard::cli {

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
        command.callback([options, action] { action(*options); });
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
    user.add_subcommand("hash", "Print a new password's hash, for SET USER PWHASH in a script")->callback(printHash);
}

} // namespace orchard::cli
