// A clone of the durable subscription "work", for tests to kill.
//
// usage: clone_worker DIRECTORY [SETTING=VALUE]...
//   mode=client|transacted|auto   auto uses a listener, and takes only crash
//   batch=N      acknowledges after N messages, and when idle
//   pause=N      after N messages it waits for a line of input: "close" ends it in order, any other resumes it
//   lifetime=N   kills itself on its Nth message
//   crash=BODY   kills itself on that message
//
// For each message it prints the time, the redelivered flag and the body, before it acknowledges.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <csignal>
#include <iostream>
#include <map>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

namespace {

bool pauseEndsInClose() {
    std::cerr << "paused\n";
    std::string line;
    return !std::getline(std::cin, line) || line == "close";
}

void handle(const jms::Message& message, const std::string& fatalBody) {
    // All processes of a machine share this clock.
    std::cout << std::chrono::steady_clock::now().time_since_epoch().count() << ' ' << message.getJMSRedelivered()
              << ' ' << message.getBody<std::string>() << '\n'
              << std::flush;
    if (message.getBody<std::string>() == fatalBody) {
        std::raise(SIGKILL);
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::map<std::string, std::string> settings{
        {"mode", "client"}, {"batch", "1"}, {"pause", "0"}, {"lifetime", "0"}, {"crash", ""}};
    for (int i = 2; i < argc; ++i) {
        const std::string setting = argv[i];
        settings.at(setting.substr(0, setting.find('='))) = setting.substr(setting.find('=') + 1);
    }
    const std::map<std::string, jms::SessionMode> modes{{"client", jms::SessionMode::ClientAcknowledge},
                                                        {"auto", jms::SessionMode::AutoAcknowledge},
                                                        {"transacted", jms::SessionMode::Transacted}};
    const int batch = std::stoi(settings["batch"]);
    const int lifetime = std::stoi(settings["lifetime"]);
    const int pauseAfter = std::stoi(settings["pause"]);

    const orchard::jndi::InitialContext directory{argv[1]};
    const jms::Connection connection = directory.lookup<jms::ConnectionFactory>("factory").createConnection();
    const jms::Session session = connection.createSession(modes.at(settings["mode"]));
    const jms::MessageConsumer consumer = session.createDurableSubscriber(directory.lookup<jms::Topic>("jobs"), "work");
    connection.start();
    std::cerr << "listening\n";

    if (settings["mode"] == "auto") {
        // A receive would acknowledge before it returns.
        consumer.setMessageListener([&](const jms::Message& message) { handle(message, settings["crash"]); });
        std::cin.get();
        return 0;
    }
    for (int handled = 0, unacknowledged = 0;;) {
        // Waiting without limit before the pause keeps the batches whole, so that a test knows what is in flight.
        const bool mayIdle = unacknowledged > 0 && handled >= pauseAfter;
        const std::optional<jms::Message> message = mayIdle ? consumer.receive(50ms) : consumer.receive();
        if (message) {
            handle(*message, handled + 1 == lifetime ? message->getBody<std::string>() : settings["crash"]);
        }
        if (!message || ++unacknowledged == batch) {
            session.getTransacted() ? session.commit() : session.acknowledge();
            unacknowledged = 0;
        }
        if (message && ++handled == pauseAfter && pauseEndsInClose()) {
            connection.close();
            return 0;
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
