#include "support/process.hpp"

#include "spawn.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <future>
#include <mutex>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace orchard::test {

/// One thread starts the child, serves its pipes and reaps it. The child cannot outlive that thread.
class Process::Child {
public:
    explicit Child(const Command& command) {
        std::promise<void> started;
        std::future<void> outcome = started.get_future();
        thread_ = std::jthread{[this, &command, started = std::move(started)]() mutable {
            sigset_t all;
            sigfillset(&all);
            pthread_sigmask(SIG_BLOCK, &all, nullptr);
            try {
                spawned_ = spawn(command);
            } catch (...) {
                started.set_exception(std::current_exception());
                return;
            }
            started.set_value();
            serve();
        }};
        outcome.get();
    }
    ~Child() { signal(SIGKILL); }

    int pid() const { return spawned_.pid; }

    void signal(int number) {
        const std::lock_guard lock{mutex};
        if (!ended) {
            ::kill(spawned_.pid, number);
        }
    }

    void feed(std::string_view text, bool last) {
        const std::lock_guard lock{mutex};
        input_ += text;
        inputEnds_ = inputEnds_ || last;
        ::eventfd_write(wake_.get(), 1);
    }

    template <class Condition>
    bool waitFor(Condition condition, Duration limit) {
        std::unique_lock lock{mutex};
        changed_.wait_for(lock, limit, [&] { return ended || condition(); });
        return condition();
    }

    std::mutex mutex;
    Outcome outcome;
    std::size_t lineCount = 0;
    bool ended = false;

private:
    void serve() {
        while (!ended) {
            std::array<pollfd, 4> watched{{{wake_.get(), POLLIN},
                                           {spawned_.out.get(), POLLIN},
                                           {spawned_.err.get(), POLLIN},
                                           {hasInput() ? spawned_.in.get() : -1, POLLOUT}}};
            // The end of the output usually announces the exit, unless a grandchild holds the pipes.
            ::poll(watched.data(), watched.size(), spawned_.out || spawned_.err ? 100 : 2);
            eventfd_t wakes = 0;
            ::eventfd_read(wake_.get(), &wakes);
            const std::lock_guard lock{mutex};
            reap();
            writeInput();
            const auto known = static_cast<std::ptrdiff_t>(outcome.out.size());
            readOutput(spawned_.out, outcome.out);
            readOutput(spawned_.err, outcome.err);
            lineCount += static_cast<std::size_t>(std::count(outcome.out.begin() + known, outcome.out.end(), '\n'));
            changed_.notify_all();
        }
    }

    bool hasInput() {
        const std::lock_guard lock{mutex};
        return written_ < input_.size();
    }

    void reap() {
        siginfo_t info{};
        if (::waitid(P_PID, static_cast<id_t>(spawned_.pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            info.si_pid == 0) {
            return;
        }
        // Until the child is reaped, its id cannot name anybody else's group.
        ::kill(-spawned_.pid, SIGKILL);
        ::waitpid(spawned_.pid, nullptr, 0);
        outcome.exitCode = info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
        ended = true;
    }

    void writeInput() {
        if (spawned_.in && written_ < input_.size()) {
            const ssize_t count = ::write(spawned_.in.get(), input_.data() + written_, input_.size() - written_);
            if (count > 0) {
                written_ += static_cast<std::size_t>(count);
            } else if (errno != EAGAIN) {
                spawned_.in = {};
            }
        }
        if (inputEnds_ && written_ == input_.size()) {
            spawned_.in = {};
        }
    }

    /// One read takes all that a pipe can hold.
    static void readOutput(net::Descriptor& pipe, std::string& text) {
        std::array<char, 65536> buffer;
        const ssize_t count = pipe ? ::read(pipe.get(), buffer.data(), buffer.size()) : -1;
        if (count > 0) {
            text.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (count == 0) {
            pipe = {};
        }
    }

    Spawned spawned_;
    net::Descriptor wake_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    std::condition_variable changed_;
    std::string input_;
    std::size_t written_ = 0;
    bool inputEnds_ = false;
    std::jthread thread_; // Last, so that it is joined first.
};

Command orchardCommand(const Arguments& arguments) {
    Command command;
    command.arguments = arguments;
    command.arguments.insert(command.arguments.begin(), ORCHARD_COMMAND);
    return command;
}

std::vector<std::string> splitLines(std::string_view text) {
    std::vector<std::string> lines;
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    return lines;
}

std::vector<std::string> Outcome::lines() const {
    return splitLines(out);
}

std::string Outcome::describe() const {
    const auto tail = [](const std::string& text) {
        constexpr std::size_t most = 450; // Qt Test cuts a message at 1,024 bytes.
        return text.size() > most ? "..." + text.substr(text.size() - most) : text;
    };
    return (exitCode == timedOut ? "timed out" : "exit " + std::to_string(exitCode)) + "\nstderr: " + tail(err) +
           "\nstdout: " + tail(out);
}

Process::Process(const Command& command) : child_{std::make_unique<Child>(command)} {}
Process::Process(Process&&) noexcept = default;
Process& Process::operator=(Process&&) noexcept = default;
Process::~Process() = default;

int Process::pid() const {
    return child_->pid();
}

bool Process::isRunning() const {
    const std::lock_guard lock{child_->mutex};
    return !child_->ended;
}

void Process::write(std::string_view text) {
    child_->feed(text, false);
}

void Process::closeInput() {
    child_->feed({}, true);
}

std::string Process::out() const {
    const std::lock_guard lock{child_->mutex};
    return child_->outcome.out;
}

std::string Process::err() const {
    const std::lock_guard lock{child_->mutex};
    return child_->outcome.err;
}

std::vector<std::string> Process::lines() const {
    return splitLines(out());
}

std::size_t Process::lineCount() const {
    const std::lock_guard lock{child_->mutex};
    return child_->lineCount;
}

bool Process::waitForOut(std::string_view text, Duration limit) const {
    return child_->waitFor([&] { return child_->outcome.out.find(text) != std::string::npos; }, limit);
}

bool Process::waitForErr(std::string_view text, Duration limit) const {
    return child_->waitFor([&] { return child_->outcome.err.find(text) != std::string::npos; }, limit);
}

bool Process::waitForLines(std::size_t count, Duration limit) const {
    return child_->waitFor([&] { return child_->lineCount >= count; }, limit);
}

void Process::signal(int number) {
    child_->signal(number);
}

Outcome Process::wait(Duration limit) {
    const auto ended = [&] { return child_->ended; };
    const bool inTime = child_->waitFor(ended, limit);
    if (!inTime) {
        signal(SIGKILL);
        child_->waitFor(ended, patience);
    }
    const std::lock_guard lock{child_->mutex};
    Outcome outcome = child_->outcome;
    outcome.exitCode = inTime ? outcome.exitCode : Outcome::timedOut;
    return outcome;
}

Outcome Process::stop(int number) {
    signal(number);
    return wait();
}

Outcome run(const Command& command, std::string_view input, Duration limit) {
    Process process{command};
    process.write(input);
    process.closeInput();
    return process.wait(limit);
}

Outcome runOrchard(const Arguments& arguments, std::string_view input, Duration limit) {
    return run(orchardCommand(arguments), input, limit);
}

} // namespace orchard::test
