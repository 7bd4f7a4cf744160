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
    std::mutex mutex;
    std::set<RunningServer*> servers;
    /// A child made by fork() has the list but not the threads.
    pid_t process = getpid();
    bool watchesApplication = false;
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
    Registry& all = registry();
    {
        const std::scoped_lock lock(all.mutex);
        provideApplication();
        if (!std::exchange(all.watchesApplication, true)) {
            // Without an application, Qt delivers no events, not even the one that would stop a server.
            qAddPostRoutine(endAll);
        }
    }
    if (ownsFolder_) {
        options_.dataFolder = makeTemporaryFolder();
    }
    try {
        start();
    } catch (...) {
        end();
        throw;
    }
    port_ = options_.address.port;
    // Registered after the first start, so that it runs before the destructors of what that start has set up.
    [[maybe_unused]] static const int registered = std::atexit(endAll);
    const std::scoped_lock lock(all.mutex);
    all.servers.insert(this);
}

RunningServer::~RunningServer() {
    {
        const std::scoped_lock lock(registry().mutex);
        registry().servers.erase(this);
    }
    end();
}

void RunningServer::endAll() {
    Registry& all = registry();
    if (all.process == getpid()) {
        const std::scoped_lock lock(all.mutex);
        all.watchesApplication = false;
        std::ranges::for_each(all.servers, &RunningServer::end);
    }
}

void RunningServer::start() {
    auto server = std::make_unique<Server>(options_);
    options_.address.port = server->listen().port;
    thread_ = api::startQuietThread("orchard-broker", [&server = *server, log = options_.log] {
        try {
            server.run();
        } catch (const std::exception& error) {
            log(core::Severity::Error, std::string("the queue manager has stopped: ") + error.what());
        }
    });
    server_ = std::move(server);
}

void RunningServer::stop() {
    if (server_) {
        server_->stop();
        thread_.join();
        server_.reset();
    }
}

void RunningServer::end() {
    const std::scoped_lock lock(mutex_);
    stop();
    if (ownsFolder_) {
        std::error_code ignored;
        std::filesystem::remove_all(options_.dataFolder, ignored);
    }
}

void RunningServer::restart() {
    const std::scoped_lock lock(mutex_);
    stop();
    start();
}

admin::ScriptResult RunningServer::runScript(const std::string& script) {
    const std::scoped_lock lock(mutex_);
    auto promise = std::make_shared<std::promise<admin::ScriptResult>>();
    std::future<admin::ScriptResult> future = promise->get_future();
    if (server_) {
        server_->post([this, &script, promise = std::move(promise)] {
            server_->whenSynced([promise, result = server_->runScript(script)] { promise->set_value(result); });
        });
    }
    promise.reset();
    try {
        return future.get();
    } catch (const std::future_error&) {
        throw std::runtime_error("queue manager " + name() + " has stopped");
    }
}

} // namespace orchard::server
