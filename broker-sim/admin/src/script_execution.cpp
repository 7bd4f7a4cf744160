#include "admin/script_execution.hpp"

#include "admin/administrator.hpp"
#include "admin/script.hpp"
#include "audit.hpp"

namespace orchard::admin {
namespace {

/// A script's report may go to a log, so it shows each command only as far as its secret.
class RedactedReport {
public:
    void echo(const std::string& line) {
        const bool startsCommand = line[line.find_first_not_of(' ')] != ':';
        if (isHiding_ && !startsCommand) {
            return;
        }
        const std::optional<std::size_t> secret = startOfSecret(line);
        isHiding_ = secret.has_value();
        text_ += secret ? line.substr(0, *secret) + "...\n" : line;
    }

    void conclude(const std::string& command, Reply reply) {
        if (reply.hasSyntaxError() && startOfSecret(command)) {
            reply.records.erase(reply.records.begin()); // It quotes the command.
        }
        text_ += reply.text();
        isHiding_ = false;
    }

    const std::string& text() const { return text_; }

private:
    std::string text_;
    bool isHiding_ = false;
};

} // namespace

ScriptExecution::ScriptExecution(Administrator& administrator, core::Principal principal, std::string_view script,
                                 OnExisting onExisting, core::Pace pace)
    : administrator_(administrator), principal_(std::move(principal)), script_(script), onExisting_(onExisting),
      pace_(pace) {
    // A ScriptRun cannot wait for a reply. So one finds the commands now, and another makes the report at the end.
    const auto collect = [this](const std::string& command) {
        commands_.push_back(command);
        return Reply();
    };
    ScriptRun run({.execute = collect, .report = [](const std::string&, std::size_t, const Reply&) {}});
    run.feed(script_);
    run.finish();
}

ScriptExecution::State ScriptExecution::goOn() {
    constexpr int mostCommands = 100;
    core::MessageCommands& moves = administrator_.manager().messageCommands();
    if (pace_ == core::Pace::AtOnce) {
        moves.finishRestored();
    } else if (moves.hasRestored()) {
        return State::Waiting;
    }
    for (int count = 0; count < mostCommands; ++count) {
        if (!running_) {
            if (replies_.size() == commands_.size()) {
                return State::Ended;
            }
            running_ = administrator_.start(principal_, commands_[replies_.size()], onExisting_, pace_);
            replies_.emplace_back();
        }
        replies_.back().append(running_->next());
        if (!running_->isFinished()) {
            return running_->isWaiting() ? State::Waiting : State::Going;
        }
        running_.reset();
    }
    return State::Going;
}

ScriptResult ScriptExecution::result() const {
    RedactedReport report;
    auto next = replies_.begin();
    ScriptRun run({
        .execute = [&](const std::string&) { return *next++; },
        .echo = [&](const std::string& line) { report.echo(line); },
        .report = [&](const std::string& command, std::size_t, const Reply& reply) { report.conclude(command, reply); },
        .foldsNotices = true,
    });
    run.feed(script_);
    run.finish();
    return {reportOpening(administrator_.manager().name()) + report.text() + run.summary(), run.exitCode()};
}

} // namespace orchard::admin
