#include "exit.hpp"
#include "subcommands.hpp"

#include <store/maintenance.hpp>
#include <store/salvage.hpp>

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

void salvage(const StoreOptions& options) {
    const store::SalvageReport report = store::salvageStore(options.folder, options.target);
    std::int64_t kept = 0;
    for (const store::SalvagedQueue& queue : report.queues) {
        kept += queue.kept;
        std::cout << fmt::format("queue {}{}: {} kept{}{}\n", queue.name,
                                 queue.subscription.empty() ? "" : " of subscription '" + queue.subscription + "'",
                                 queue.kept,
                                 queue.lost > 0 ? fmt::format(", {} lost with damaged bodies", queue.lost) : "",
                                 queue.mayHaveLostMore ? "; may have lost some with damaged entries" : "");
    }
    for (const std::string& note : report.notes) {
        std::cout << note << '\n';
    }
    std::cout << fmt::format("salvaged {} queued messages and {} other records to {}{}\n", kept, report.records,
                             options.target, report.isWhole ? "; nothing is lost" : "");
    if (!report.isWhole) {
        throw Exit(exitPartial, fmt::format("{} can be served, but lacks some of {}", options.target, options.folder));
    }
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
    CLI::App* command = app.add_subcommand("store", "Check, back up or salvage a data folder");
    command->require_subcommand(1);

    CLI::App* checkCommand = command->add_subcommand("check", "Verify the files and the checksum of every message");
    addSourceOptions(*checkCommand, *options);
    checkCommand->callback([options] { check(*options); });

    CLI::App* backupCommand = command->add_subcommand("backup", "Copy one moment's state to a new data folder");
    addSourceOptions(*backupCommand, *options);
    backupCommand->add_option("TARGET", options->target, "A new or empty folder")->required();
    backupCommand->callback([options] { backUp(*options); });

    CLI::App* salvageCommand =
        command->add_subcommand("salvage", "Copy all that is intact in a damaged data folder, and list what is not");
    salvageCommand->add_option("DIR", options->folder, "The damaged folder, which does not change")->required();
    salvageCommand->add_option("TARGET", options->target, "A new or empty folder")->required();
    salvageCommand->callback([options] { salvage(*options); });
}

} // namespace orchard::cli
