#include "spawn.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <system_error>
#include <unistd.h>

namespace orchard::test {
namespace {

struct Pipe {
    Pipe() {
        int ends[2];
        if (::pipe2(ends, O_CLOEXEC) != 0) {
            throw std::system_error{errno, std::generic_category(), "pipe"};
        }
        reading = net::Descriptor{ends[0]};
        writing = net::Descriptor{ends[1]};
    }

    net::Descriptor reading;
    net::Descriptor writing;
};

std::vector<std::string> environmentOf(const Command& command) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        const std::string name = text.substr(0, text.find('='));
        if (name != "MQSERVER" && name != "ORCHARD_PASSWORD" && name != "NOTIFY_SOCKET" &&
            !command.environment.contains(name)) {
            entries.push_back(text);
        }
    }
    for (const auto& [name, value] : command.environment) {
        entries.push_back(name + "=" + value);
    }
    return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (const std::string& text : texts) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

void resetSignals() {
    for (int number = 1; number < NSIG; ++number) {
        ::signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

} // namespace

Spawned spawn(const Command& command) {
    // The test has other threads, so the child must not allocate.
    const std::vector<std::string> environment = environmentOf(command);
    const std::vector<char*> argv = pointersTo(command.arguments);
    const std::vector<char*> envp = pointersTo(environment);
    const std::string complaint = "cannot run " + command.arguments.at(0) + "\n";
    Pipe in;
    Pipe out;
    Pipe err;
    const int parent = ::getpid();
    const int pid = ::fork();
    if (pid < 0) {
        throw std::system_error{errno, std::generic_category(), "fork"};
    }
    if (pid == 0) {
        ::setsid();
        ::prctl(PR_SET_PDEATHSIG, command.orphanSignal);
        resetSignals();
        ::dup2(in.reading.get(), STDIN_FILENO);
        ::dup2(out.writing.get(), STDOUT_FILENO);
        ::dup2(err.writing.get(), STDERR_FILENO);
        if (::getppid() == parent && (command.folder.empty() || ::chdir(command.folder.c_str()) == 0)) {
            ::execvpe(argv[0], argv.data(), envp.data());
        }
        [[maybe_unused]] const auto written = ::write(STDERR_FILENO, complaint.data(), complaint.size());
        ::_exit(127);
    }
    for (const net::Descriptor* ours : {&in.writing, &out.reading, &err.reading}) {
        ::fcntl(ours->get(), F_SETFL, O_NONBLOCK);
    }
    return {pid, std::move(in.writing), std::move(out.reading), std::move(err.reading)};
}

} // namespace orchard::test
