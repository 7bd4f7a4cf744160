#include "subcommands.hpp"

#include <store/maintenance.hpp>

#include <fmt/core.h>

#include <iostream>

namespace orchard::cli {
namespace {

struct StoreOptions {
    std::string folder;
    std::string target;
    std::int64_t maxLogGrowth = store::defaultMaxLogGrowth;
};

void check(const StoreOptions& options) {
    const store::CheckReport report = store::checkStore(options.folder, options.maxLogGrowth);
    if (report.problemCount == 0) {
        std::cout << fmt::format("{} is intact: {} queued messages, {} bodies of {} bytes in all, {} other records\n",
                                 options.folder, report.entries, report.bodies, report.bodyBytes, report.records);
        return;
    }
    for (const std::string& problem : report.problems) {
        std::cout << problem << '\n';
    }
    if (const std::int64_t unlisted = report.problemCount - std::ssize(report.problems); unlisted > 0) {
        std::cout << "and " << unlisted << " more\n";
    }
    throw std::runtime_error(fmt::format("{} is damaged; problems found: {}", options.folder, report.problemCount));
}

void backUp(const StoreOptions& options) {
    const std::int64_t size = store::backUpStore(options.folder, options.target, options.maxLogGrowth);
    std::cout << fmt::format("backed up {} to {} ({} bytes)\n", options.folder, options.target, size);
}

void addSourceOptions(CLI::App& command, StoreOptions& options) {
    command.add_option("DIR", options.folder, "The data folder, such as orchard-data/QM1")->required();
    command
        .add_option("--max-log-growth", options.maxLogGrowth,
                    "Give up once a running broker's log has grown by this much (default 1GiB)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
}

} // namespace

void addStoreCommand(CLI::App& app) {
    const auto options = std::make_shared<StoreOptions>();
    CLI::App* command = app.add_subcommand("store", "Check or back up a data folder, even while its broker runs");
    command->require_subcommand(1);

    CLI::App* checkCommand = command->add_subcommand("check", "Verify the files and the checksum of every message");
    addSourceOptions(*checkCommand, *options);
    checkCommand->callback([options] { check(*options); });

    CLI::App* backupCommand = command->add_subcommand("backup", "Copy one moment's state to a new data folder");
    addSourceOptions(*backupCommand, *options);
    backupCommand->add_option("TARGET", options->target, "A new or empty folder")->required();
    backupCommand->callback([options] { backUp(*options); });
}

} // namespace orchard::cli
