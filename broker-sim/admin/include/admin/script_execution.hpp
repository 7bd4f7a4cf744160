#pragma once

#include "admin/execution.hpp"
#include "core/queue_manager.hpp"

namespace orchard::admin {

class Administrator;

struct ScriptResult {
    /// As `orchard mqsc` prints it.
    std::string report;
    /// 0 if every command succeeded, else 10.
    int exitCode = 0;
};

/// What DEFINE without REPLACE does about an object that exists.
enum class OnExisting { Fail, Skip };

/// A script on its way. A command that fails changes nothing, and the run goes on. Only goOn() needs the queue
/// manager's thread.
class ScriptExecution {
public:
    ScriptExecution(Administrator& administrator, core::Principal principal, std::string_view script,
                    OnExisting onExisting, core::Pace pace);

    enum class State {
        Going,
        Waiting, ///< for work that goes on by itself in later turns
        Ended,
    };
    /// Runs a few commands, or a part of a long one. Moves that a start has resumed come before the first.
    State goOn();
    /// Once it has ended.
    ScriptResult result() const;

private:
    Administrator& administrator_;
    core::Principal principal_;
    std::string script_;
    OnExisting onExisting_;
    core::Pace pace_;
    std::vector<std::string> commands_;
    /// One for each command that has begun.
    std::vector<Reply> replies_;
    std::unique_ptr<Execution> running_;
};

} // namespace orchard::admin
