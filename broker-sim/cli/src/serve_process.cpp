#include "serve_process.hpp"

#include "exit.hpp"
#include "serve.hpp"

#include <net/socket.hpp>

#include <QScopeGuard>

#include <iostream>

#include <malloc.h>

namespace orchard::cli {

ServeProcess::ServeProcess(ServeSettings settings)
    : settings_(std::move(settings)), signals_([this] { reload(); }, [this] { stop(); }) {}

void ServeProcess::run() {
    server::requireValid(settings_.server);
    hasDatabase() ? serveInRounds() : serve(nullptr);
    log_(core::Severity::Info, "queue manager " + name_ + " has stopped");
}

void ServeProcess::serveInRounds() {
    store::Standby standby({.url = settings_.databaseUrl,
                            .queueManager = name_,
                            .takeoverAfter = settings_.server.takeoverAfter.value(),
                            .log = [this](const std::string& text) { log_(core::Severity::Warning, text); }});
    log_(core::Severity::Info,
         fmt::format("queue manager {} is kept in {}", name_, store::describeDatabase(settings_.databaseUrl)));
    openConsole();
    while (!stopping_.stop_requested()) {
        try {
            if (auto store = standby.takeOver(stopping_.get_token(), [this](auto& why) { announceWaiting(why); })) {
                serve(std::move(store));
            }
        } catch (const core::OwnershipLost& loss) {
            log_(core::Severity::Warning,
                 fmt::format("queue manager {} is no longer active here, and has dropped its clients: {}", name_,
                             loss.what()));
            notifyServiceManager("STATUS=standby", log_);
            malloc_trim(0); // It may stand by for months.
        }
    }
}

void ServeProcess::announceWaiting(const store::Waiting& waiting) {
    // A takeover is the worst time to learn of this. It is no error, since an address can move with the active one.
    if (!std::exchange(hasTriedAddress_, true)) {
        try {
            net::listenTcp(settings_.server.address);
        } catch (const net::NetworkError& error) {
            log_(core::Severity::Warning, fmt::format("a takeover would fail now: {}", error.what()));
        }
    }
    log_(waiting.isFault ? core::Severity::Warning : core::Severity::Info,
         fmt::format("queue manager {} stands by: {}", name_, waiting.why));
    // A standby has started, or systemd would end it when TimeoutStartSec is up.
    notifyServiceManager("READY=1\nSTATUS=standby: " + admin::printable(waiting.why), log_);
}

void ServeProcess::serve(std::unique_ptr<core::Store> store) {
    server::Server server(settings_.server, std::move(store));
    runScripts(server);
    const net::Address address = server.listen();
    log_(core::Severity::Info, fmt::format("queue manager {} has started on {}", name_, address.toString()));
    openConsole();
    std::optional<console::Console::Showing> showing;
    if (console_) {
        showing.emplace(*console_, server);
    }
    *serving_.lock() = &server;
    const auto withdraw = qScopeGuard([this] { *serving_.lock() = nullptr; });
    std::cout << "ready " << name_ << ' ' << address.toString() << std::endl;
    notifyServiceManager(hasDatabase() ? "READY=1\nSTATUS=active" : "READY=1", log_);
    // While one client finished its work, all the others would have to wait for the standby.
    const std::stop_callback onStop(stopping_.get_token(), [&] { hasDatabase() ? server.stop() : server.quiesce(); });
    server.run();
}

void ServeProcess::runScripts(server::Server& server) const {
    if (settings_.developerObjects) {
        addDeveloperObjects(server.manager(), [&](std::string_view script) { runScript(server, "--dev", script); });
    }
    for (const auto& [path, text] : settings_.scripts) {
        runScript(server, path, text);
    }
    if (settings_.developerObjects) {
        warnOfOpenAdministration(server.manager());
    }
}

void ServeProcess::runScript(server::Server& server, const std::string& origin, std::string_view script) const {
    const admin::ScriptResult result = server.runScript(script, admin::OnExisting::Skip);
    if (result.exitCode != 0) {
        settings_.showReport(result.report);
        throw Exit(exitFailure, "a command in " + origin + " failed");
    }
}

void ServeProcess::openConsole() {
    if (settings_.console && !console_) {
        console_.emplace(*settings_.console, settings_.server);
        log_(core::Severity::Info, "the console is at http://" + console_->address().toString() + '/');
    }
}

void ServeProcess::reload() {
    if (const auto server = serving_.lock(); *server != nullptr) {
        (*server)->reloadCertificates();
    } else {
        log_(core::Severity::Info, "there is nothing to reload, because certificates are read when serving begins");
    }
}

void ServeProcess::stop() {
    notifyServiceManager("STOPPING=1", log_);
    stopping_.request_stop();
}

} // namespace orchard::cli
