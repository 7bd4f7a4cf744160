#include "running_server.hpp"

#include <api/fork.hpp>
#include <orchard/broker.hpp>

namespace orchard {
namespace {

/// Gives the server's failures the API's type.
auto translated(auto action) try { return action(); } catch (const std::runtime_error& error) {
    throw jms::JMSException(error.what(), static_cast<int>(wire::Reason::QMgrNotAvailable), std::current_exception());
}

server::ServerOptions optionsFor(const BrokerOptions& options) {
    return {.name = options.name,
            .dataFolder = options.dataFolder,
            .address = {"127.0.0.1", options.port},
            .log = server::logToStandardError(core::Severity::Warning)};
}

} // namespace

/// A child made by fork() leaves the server, and above all its data folder, to the parent.
struct EmbeddedBroker::State : api::HomeProcess {
    explicit State(server::ServerOptions options)
        : server(translated([&] { return std::make_shared<server::RunningServer>(std::move(options)); })) {}
    State(const State&) = delete;
    ~State() {
        if (isInherited()) {
            api::abandon(server);
        }
    }

    server::RunningServer& own() const {
        if (isInherited()) {
            throw jms::IllegalStateException("the embedded broker runs in the process that called fork()");
        }
        return *server;
    }

    const std::shared_ptr<server::RunningServer> server;
};

EmbeddedBroker::EmbeddedBroker() : EmbeddedBroker(BrokerOptions()) {}

EmbeddedBroker::EmbeddedBroker(const BrokerOptions& options) : state_(std::make_unique<State>(optionsFor(options))) {}

EmbeddedBroker::EmbeddedBroker(std::unique_ptr<State> state) : state_(std::move(state)) {}

EmbeddedBroker EmbeddedBroker::standard(const BrokerOptions& options) {
    server::ServerOptions own = optionsFor(options);
    own.standard = true;
    return EmbeddedBroker(std::make_unique<State>(std::move(own)));
}

EmbeddedBroker::EmbeddedBroker(EmbeddedBroker&&) noexcept = default;
EmbeddedBroker& EmbeddedBroker::operator=(EmbeddedBroker&&) noexcept = default;
EmbeddedBroker::~EmbeddedBroker() = default;

std::uint16_t EmbeddedBroker::port() const {
    return state_->server->port();
}

std::string EmbeddedBroker::runMqsc(const std::string& script) {
    server::RunningServer& running = state_->own();
    admin::ScriptResult result = translated([&] { return running.runScript(script); });
    if (result.exitCode != 0) {
        throw jms::JMSException("an MQSC command failed:\n" + result.report,
                                static_cast<int>(wire::Reason::CommandFailed));
    }
    return std::move(result.report);
}

void EmbeddedBroker::restart() {
    translated([&running = state_->own()] { running.restart(); });
}

jms::ConnectionFactory EmbeddedBroker::connectionFactory() const {
    jms::ConnectionFactory factory;
    factory.setProperty("HOSTNAME", "127.0.0.1");
    factory.setProperty("PORT", static_cast<int>(port()));
    factory.setProperty("QMANAGER", state_->server->name());
    return factory;
}

jndi::InitialContext EmbeddedBroker::directory(const std::string& path) const {
    return jndi::InitialContext{path}.redirectedTo(connectionFactory());
}

} // namespace orchard
