#include "exit.hpp"
#include "subcommands.hpp"

#include <store/copy.hpp>
#include <store/maintenance.hpp>
#include <store/postgres.hpp>
#include <store/salvage.hpp>

#include <fmt/core.h>

#include <iostream>
#include <utility>

#include <unistd.h>

namespace orchard::cli {
namespace {

struct StoreOptions {
    std::string folder;
    std::string target;
    std::string queueManager;
    std::int64_t maxLogGrowth = store::defaultMaxLogGrowth;
};

/// Whether it is a database. A mistyped URL is not taken for a folder, whose name would be shown, password and all.
bool namesDatabase(const std::string& place) {
    const bool looksLikeOne = place.find("://") != std::string::npos || place.find("password=") != std::string::npos ||
                              place.starts_with("postgresql:") || place.starts_with("postgres:");
    if (looksLikeOne && !store::isDatabaseUrl(place)) {
        throw UsageError("a database's URL must begin with postgresql://");
    }
    return looksLikeOne;
}

std::string describePlace(const std::string& place) {
    return namesDatabase(place) ? store::describeDatabase(place) : place;
}

void requireFolders(const StoreOptions& options, const std::string& advice) {
    if (namesDatabase(options.folder) || namesDatabase(options.target)) {
        throw UsageError("this command is for data folders. " + advice +
                         "; `orchard store copy` moves a queue manager into or out of one");
    }
}

/// One line at a terminal, which is rewritten as the copy goes on and erased when it ends.
class CopyProgress {
public:
    ~CopyProgress() { std::cerr << (shown_.empty() ? "" : "\r\x1b[K"); }

    void show(const store::CopyReport& soFar) {
        const std::int64_t percent = 100 * (soFar.entries + soFar.bodies) / std::max<std::int64_t>(soFar.expected, 1);
        const std::string line =
            fmt::format("\rcopying {}: {}%, {} MiB", soFar.queueManager, percent, soFar.bodyBytes >> 20);
        if (::isatty(STDERR_FILENO) != 0 && std::exchange(shown_, line) != line) {
            std::cerr << line;
        }
    }

private:
    std::string shown_;
};

void copyQueueManager(const StoreOptions& options) {
    const std::string from = describePlace(options.folder);
    const std::string to = describePlace(options.target);
    const store::CopyReport report = [&] {
        CopyProgress progress;
        return store::copyStore(options.folder, options.target, options.queueManager,
                                [&](const store::CopyReport& soFar) { progress.show(soFar); });
    }();
    std::cout << fmt::format(
        "copied {} from {} to {}: {} queued messages, {} bodies of {} bytes in all, {} other records\n",
        report.queueManager, from, to, report.entries, report.bodies, report.bodyBytes, report.records);
}

void listProblems(const store::CheckReport& report) {
    for (const std::string& problem : report.problems) {
        std::cout << problem << '\n';
    }
    if (const std::int64_t unlisted = report.problemCount - std::ssize(report.problems); unlisted > 0) {
        std::cout << "and " << unlisted << " more\n";
    }
}

void check(const StoreOptions& options, bool limitsLogGrowth) {
    const bool isDatabase = namesDatabase(options.folder);
    if (isDatabase ? limitsLogGrowth : !options.queueManager.empty()) {
        throw UsageError(isDatabase ? "--max-log-growth is for a data folder" : "--qmgr is for a database");
    }
    const store::CheckReport report = isDatabase ? store::checkDatabase(options.folder, options.queueManager)
                                                 : store::checkStore(options.folder, options.maxLogGrowth);
    if (report.problemCount == 0) {
        std::cout << fmt::format("{} is intact: {} queued messages, {} bodies of {} bytes in all, {} other records\n",
                                 report.store, report.entries, report.bodies, report.bodyBytes, report.records);
        return;
    }
    listProblems(report);
    throw std::runtime_error(fmt::format("{} is damaged; problems found: {}", report.store, report.problemCount));
}

void backUp(const StoreOptions& options) {
    requireFolders(options, "Back a database up with pg_dump or pg_basebackup");
    const std::int64_t size = store::backUpStore(options.folder, options.target, options.maxLogGrowth);
    // The pages were copied unread. A damaged copy is kept, because it may be the best that can be had.
    if (const store::CheckReport report = store::checkStore(options.target); report.problemCount > 0) {
        listProblems(report);
        throw Exit(exitPartial, fmt::format("{} was made, but is damaged, as {} probably is; problems found: {}",
                                            options.target, options.folder, report.problemCount));
    }
    std::cout << fmt::format("backed up {} to {} ({} bytes)\n", options.folder, options.target, size);
}

void salvage(const StoreOptions& options) {
    requireFolders(options, "Restore a damaged database from its replica or its backup");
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

void addQueueManagerOption(CLI::App& command, StoreOptions& options) {
    command.add_option("--qmgr", options.queueManager, "The queue manager, if the database has several")
        ->type_name("NAME");
}

void addSourceOptions(CLI::App& command, StoreOptions& options, const std::string& alternative = {}) {
    command.add_option("DIR", options.folder, "The data folder, such as orchard-data/QM1" + alternative)->required();
    command
        .add_option("--max-log-growth", options.maxLogGrowth,
                    "Give up once a running queue manager's log has grown by this much (default 1GiB)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
}

} // namespace

void addStoreCommand(CLI::App& app) {
    const auto options = std::make_shared<StoreOptions>();
    CLI::App* command = app.add_subcommand("store", "Check, copy, back up or salvage a store");
    command->require_subcommand(1);

    CLI::App* checkCommand = command->add_subcommand("check", "Verify the files and the checksum of every message");
    addSourceOptions(*checkCommand, *options, ", or a postgresql:// URL");
    addQueueManagerOption(*checkCommand, *options);
    checkCommand->callback([options, checkCommand] { check(*options, checkCommand->count("--max-log-growth") > 0); });

    CLI::App* copyCommand = command->add_subcommand("copy", "Copy a stopped queue manager to or from a database");
    copyCommand->add_option("FROM", options->folder, "A data folder or a postgresql:// URL")->required();
    copyCommand->add_option("TO", options->target, "A postgresql:// URL, or a new or empty folder")->required();
    addQueueManagerOption(*copyCommand, *options);
    copyCommand->callback([options] { copyQueueManager(*options); });

    CLI::App* backupCommand =
        command->add_subcommand("backup", "Copy one moment's state to a new data folder, and check it");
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
