#pragma once

#include "support/wait.hpp"

#include <csignal>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::test {

using Arguments = std::vector<std::string>;

struct Command {
    /// The program, which is looked for on PATH, and then its arguments.
    Arguments arguments;
    /// Added to the test's own, from which MQSERVER and ORCHARD_PASSWORD are left out.
    std::map<std::string, std::string> environment;
    /// The working folder; the test's own if empty.
    std::string folder;
    /// What the child gets if the test dies. A script that stops its own children wants SIGTERM.
    int orphanSignal = SIGKILL;
};

/// The `orchard` command of this build.
Command orchardCommand(const Arguments& arguments);

struct Outcome {
    static constexpr int timedOut = -1;

    /// As a shell gives it: 128 plus the number of a fatal signal.
    int exitCode = timedOut;
    std::string out;
    std::string err;

    std::vector<std::string> lines() const;
    /// The exit code and the ends of both outputs, for a failed check's message.
    std::string describe() const;
};

/// The complete lines of a text, without their newlines.
std::vector<std::string> splitLines(std::string_view text);

/// A running child, without a terminal, whose output is collected as it comes. Safe from any thread.
/// It is killed, with its own children, when this is destroyed.
class Process {
public:
    explicit Process(const Command& command);
    Process(Process&&) noexcept;
    Process& operator=(Process&&) noexcept;
    ~Process();

    int pid() const;
    bool isRunning() const;

    /// Queues text for standard input, and does not wait.
    void write(std::string_view text);
    /// Ends standard input, after what is queued.
    void closeInput();

    /// All that it has written so far.
    std::string out() const;
    std::string err() const;
    /// The complete lines of standard output.
    std::vector<std::string> lines() const;
    std::size_t lineCount() const;

    /// These are false if time runs out, or the child ends first.
    [[nodiscard]] bool waitForOut(std::string_view text, Duration limit = patience) const;
    [[nodiscard]] bool waitForErr(std::string_view text, Duration limit = patience) const;
    [[nodiscard]] bool waitForLines(std::size_t count, Duration limit = patience) const;

    void signal(int number);
    /// Waits for the end, and kills the child if time runs out.
    Outcome wait(Duration limit = patience);
    /// Sends the signal and waits.
    Outcome stop(int number = SIGTERM);
    Outcome kill() { return stop(SIGKILL); }

private:
    class Child;
    std::unique_ptr<Child> child_;
};

/// Runs a program to its end, with `input` as all of its standard input.
Outcome run(const Command& command, std::string_view input = {}, Duration limit = patience);
Outcome runOrchard(const Arguments& arguments, std::string_view input = {}, Duration limit = patience);

} // namespace orchard::test
