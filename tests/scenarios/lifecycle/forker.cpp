// Calls fork() while it is connected: forker HOW [PORT [PROVIDER]]. Without a port it runs a broker of its own, too.

#include <orchard/broker.hpp>

#include <cstdio>
#include <filesystem>
#include <future>
#include <set>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace jms = orchard::jms;

namespace {

constexpr std::chrono::seconds patience{60};

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "it is not so that %s\n", what);
        std::_Exit(1);
    }
}

bool isRefused(const std::function<void()>& action) {
    try {
        action();
        return false;
    } catch (const jms::IllegalStateException& error) {
        return std::string_view{error.what()}.find("fork()") != std::string_view::npos;
    }
}

std::size_t connectedSockets() {
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
        sockaddr_storage peer{};
        socklen_t size = sizeof peer;
        if (getpeername(std::stoi(entry.path().filename()), reinterpret_cast<sockaddr*>(&peer), &size) == 0) {
            count += peer.ss_family == AF_INET ? 1 : 0;
        }
    }
    return count;
}

/// One of each kind of handle, with a message that is received and not acknowledged.
struct Traffic {
    explicit Traffic(const jms::ConnectionFactory& factory) : connection{factory.createConnection()} {
        connection.start();
        producer.send(jms::TextMessage{"before"});
        held = consumer.receive(patience).value();
    }

    jms::Connection connection;
    jms::Session session = connection.createSession(jms::SessionMode::ClientAcknowledge);
    jms::TemporaryQueue queue = session.createTemporaryQueue();
    jms::TemporaryQueue trigger = session.createTemporaryQueue();
    jms::MessageProducer producer = session.createProducer(queue);
    jms::MessageConsumer consumer = session.createConsumer(queue);
    jms::MessageConsumer listening = connection.createSession().createConsumer(trigger);
    jms::QueueBrowser browser = session.createBrowser(queue);
    jms::MessageEnumeration pass = browser.getEnumeration();
    jms::Message held;
};

void useInherited(Traffic& traffic, const jms::JMSContext& context) {
    require(isRefused([&] { traffic.producer.send(jms::TextMessage{"inherited"}); }), "a send is refused");
    require(isRefused([&] { context.createProducer().send(traffic.queue, "inherited"); }), "a context is refused");
    require(isRefused([&] { traffic.consumer.receiveNoWait(); }), "a receive is refused");
    require(isRefused([&] { traffic.held.acknowledge(); }), "an acknowledgement is refused");
    require(isRefused([&] { traffic.session.recover(); }), "a session is refused");
    require(isRefused([&] { traffic.connection.createSession(); }), "a connection is refused");
    require(isRefused([&] { traffic.pass.hasMoreElements(); }), "browsing is refused");
    require(isRefused([&] { traffic.queue.remove(); }), "removing a temporary queue is refused");
    require(traffic.connection.isClosed() && traffic.session.isClosed() && traffic.consumer.isClosed(),
            "all is closed");
    traffic.listening.close();
    traffic.producer.close();
    traffic.session.close();
    traffic.connection.close();
    context.close();
}

void requireWorking(Traffic& traffic, std::size_t fromChild) {
    traffic.producer.send(jms::TextMessage{"after"});
    traffic.session.recover();
    std::set<std::string> ids;
    std::string bodies;
    for (std::size_t count = 0; count < 2 + fromChild; ++count) {
        const jms::Message message = traffic.consumer.receive(patience).value();
        ids.insert(message.getJMSMessageID());
        bodies += message.getBody<std::string>() + " ";
    }
    require(bodies == (fromChild > 0 ? "before child after " : "before after "), "each message comes once");
    require(ids.size() == 2 + fromChild, "message ids differ");
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view how = argc > 1 ? argv[1] : "";
    std::optional<orchard::EmbeddedBroker> broker;
    jms::ConnectionFactory factory;
    if (argc > 2) {
        factory.setProperty("HOSTNAME", "127.0.0.1");
        factory.setProperty("PORT", argv[2]);
        factory.setProperty("PROVIDER", argc > 3 ? argv[3] : "mq");
    } else {
        factory = broker.emplace().connectionFactory();
    }
    const jms::JMSContext context = factory.createContext();
    const bool isMq = argc < 4; // An AMQP broker allows a client id to one process only.
    if (isMq) {
        factory.setProperty("CLIENTID", "forker");
    }
    std::promise<pid_t> forked;
    Traffic traffic{factory};
    traffic.listening.setMessageListener([&forked](jms::Message&) {
        if (const pid_t child = fork(); child != 0) {
            forked.set_value(child);
        }
    });
    require(connectedSockets() >= 2, "the parent has sockets");

    pid_t child = 0;
    if (how == "in a listener") {
        context.createProducer().send(traffic.trigger, "fork");
        child = forked.get_future().get();
    } else if (child = fork(); child == 0) {
        if (how == "uses handles") {
            useInherited(traffic, context);
            require(!broker || isRefused([&] { broker->restart(); }), "the broker is refused");
        } else if (how == "connects") {
            factory.createContext().createProducer().send(traffic.queue, "child");
        } else if (how == "lingers") {
            require(connectedSockets() == 0, "the child holds no connection open");
        }
        return 0;
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0, "the child ends well");
    requireWorking(traffic, how == "connects" ? 1 : 0);
    if (broker) {
        broker->runMqsc("DEFINE QLOCAL(KEPT)");
        broker->restart();
        broker->runMqsc("DISPLAY QLOCAL(KEPT)");
    }
    std::puts("the parent works");
}
