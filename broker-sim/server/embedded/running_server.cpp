#include "running_server.hpp"

#include <api/quiet_thread.hpp>

#include <QCoreApplication>

#include <clocale>
#include <filesystem>
#include <future>

#include <unistd.h>

namespace orchard::server {
namespace {

struct Registry {
    struct State {
        std::set<RunningServer*> servers;
        bool watchesApplication = false;
    };
    /// A child made by fork() has the list but not the threads.
    const pid_t process = getpid();
    api::Guarded<State> state;
};

Registry& registry() {
    static auto* const one = new Registry;
    return *one;
}

void provideApplication() {
    if (QCoreApplication::instance() != nullptr) {
        return;
    }
    static int count = 1;
    static char name[] = "orchard";
    static char* arguments[] = {name, nullptr};
    // Qt sets the locale from the environment, which is the host's decision to make.
    const std::string locale = std::setlocale(LC_ALL, nullptr);
    new QCoreApplication(count, arguments);
    std::setlocale(LC_ALL, locale.c_str());
}

std::string makeTemporaryFolder() {
    std::string path = std::filesystem::temp_directory_path() / "orchard-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
        throw std::system_error(errno, std::generic_category(), "cannot make the temporary folder " + path);
    }
    return path;
}

} // namespace

RunningServer::RunningServer(ServerOptions options)
    : options_(std::move(options)), ownsFolder_(options_.dataFolder.empty()) {
    {
        const auto all = registry().state.lock();
        provideApplication();
        if (!std::exchange(all->watchesApplication, true)) {
            // Without an application, Qt delivers no events, not even the one that would stop a server.
            qAddPostRoutine(endAll);
        }
    }
    if (ownsFolder_) {
        options_.dataFolder = makeTemporaryFolder();
    }
    try {
        options_.address.port = run_.lock()->start(options_);
    } catch (...) {
        end();
        throw;
    }
    // Registered after the first start, so that it runs before the destructors of what that start has set up.
    [[maybe_unused]] static const int registered = std::atexit(endAll);
    registry().state.lock()->servers.insert(this);
}

RunningServer::~RunningServer() {
    registry().state.lock()->servers.erase(this);
    end();
}

void RunningServer::endAll() {
    if (registry().process == getpid()) {
        const auto all = registry().state.lock();
        all->watchesApplication = false;
        std::ranges::for_each(all->servers, &RunningServer::end);
    }
}

std::uint16_t RunningServer::Run::start(const ServerOptions& options) {
    auto fresh = std::make_unique<Server>(options);
    const std::uint16_t port = fresh->listen().port;
    thread = api::startQuietThread("orchard-broker", [&running = *fresh, log = options.log] {
        try {
            running.run();
        } catch (const std::exception& error) {
            log(core::Severity::Error, std::string("the queue manager has stopped: ") + error.what());
        }
    });
    server = std::move(fresh);
    return port;
}

void RunningServer::Run::stop() {
    if (server) {
        server->stop();
        thread.join();
        server.reset();
    }
}

void RunningServer::end() {
    const auto run = run_.lock();
    run->stop();
    if (ownsFolder_) {
        std::error_code ignored;
        std::filesystem::remove_all(options_.dataFolder, ignored);
    }
}

void RunningServer::restart() {
    const auto run = run_.lock();
    run->stop();
    run->start(options_);
}

admin::ScriptResult RunningServer::runScript(const std::string& script) {
    const auto run = run_.lock();
    const auto stopped = [this] { return std::runtime_error(fmt::format("queue manager {} has stopped", name())); };
    if (!run->server) {
        throw stopped();
    }
    using State = admin::ScriptExecution::State;
    Server& server = *run->server;
    admin::ScriptExecution execution = server.prepareScript(script);
    for (State state = State::Going; state != State::Ended;) {
        if (state == State::Waiting) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        auto promise = std::make_shared<std::promise<State>>();
        std::future<State> future = promise->get_future();
        server.post([&server, &execution, promise = std::move(promise)] {
            server.whenSynced([promise, reached = execution.goOn()] { promise->set_value(reached); });
        });
        try {
            state = future.get();
        } catch (const std::future_error&) {
            throw stopped();
        }
    }
    return execution.result();
}

} // namespace orchard::server
