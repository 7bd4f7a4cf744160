// Prices as Qt signals, on the application's own thread. Run it in this folder; a price of "end" stops it.
#include <orchard/jndi.hpp>
#include <orchard/qt.hpp>

#include <QCoreApplication>

#include <iostream>

namespace jms = orchard::jms;
using orchard::qt::Consumer;

int main(int argc, char** argv) try {
    QCoreApplication app{argc, argv};
    orchard::jndi::InitialContext directory{"directory.json"};
    Consumer consumer{directory.lookup<jms::ConnectionFactory>("jms/Prices"),
                      directory.lookup<jms::Topic>("jms/Apples")};

    // The message is acknowledged when this slot has returned.
    QObject::connect(&consumer, &Consumer::messageReceived, &app, [](const jms::Message& price) {
        const auto text = price.getBody<std::string>();
        if (text == "end") {
            QCoreApplication::quit();
        } else {
            std::cout << "apples cost " << text << std::endl;
        }
    });
    QObject::connect(&consumer, &Consumer::connectionChanged, &app, [](jms::ConnectionEvent event) {
        if (event == jms::ConnectionEvent::Failed) {
            std::cerr << "the broker is gone\n";
            QCoreApplication::exit(1);
        }
    });

    std::cerr << "listening\n";
    return QCoreApplication::exec();
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
