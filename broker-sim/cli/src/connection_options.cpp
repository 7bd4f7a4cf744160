#include "connection_options.hpp"

#include "exit.hpp"

#include <api/descriptor.hpp>
#include <api/text.hpp>
#include <api/text_file.hpp>
#include <orchard/jndi.hpp>

#include <openssl/evp.h>

#include <array>
#include <cstdlib>
#include <fcntl.h>

namespace orchard::cli {
namespace {

bool isUri(std::string_view text) {
    return text.find("://") != std::string_view::npos;
}

void setAddress(jms::ConnectionFactory& factory, std::string_view addresses) {
    for (const char* replaced : {"HOSTNAME", "PORT", "CCDTURL"}) {
        factory.clearProperty(replaced);
    }
    factory.setProperty("TRANSPORT", "CLIENT");
    factory.setProperty("CONNECTIONNAMELIST", addresses);
}

void applyMqServer(jms::ConnectionFactory& factory) {
    const char* variable = std::getenv("MQSERVER");
    if (variable == nullptr || api::trimmed(variable).empty()) {
        return;
    }
    // A channel's name may hold slashes, and an address may not.
    const std::string text = variable;
    const std::size_t second = text.rfind('/');
    const std::size_t first =
        second == std::string::npos || second == 0 ? std::string::npos : text.rfind('/', second - 1);
    const std::string mistake = "MQSERVER is " + api::quote(text);
    if (first == std::string::npos ||
        !api::equalsIgnoringCase(api::trimmed(text.substr(first + 1, second - first - 1)), "TCP")) {
        throw std::runtime_error{mistake + "; give it the form CHANNEL/TCP/host(port)"};
    }
    try {
        factory.setProperty("CHANNEL", api::trimmed(text.substr(0, first)));
        setAddress(factory, api::trimmed(text.substr(second + 1)));
    } catch (const jms::IllegalArgumentException& error) {
        throw std::runtime_error{mistake + ": " + error.what()};
    }
}

std::string promptForPassword(const std::string& user) {
    // Without a terminal OpenSSL would read standard input, which holds the user's messages.
    if (!api::Descriptor{::open("/dev/tty", O_RDWR | O_CLOEXEC)}) {
        throw UsageError{"there is no terminal to ask for the password of " + api::quote(user) +
                         "; set ORCHARD_PASSWORD or give --password-file"};
    }
    std::array<char, 1024> typed{};
    const std::string question = "Password for " + user + ": ";
    if (EVP_read_pw_string(typed.data(), static_cast<int>(typed.size()) - 1, question.c_str(), 0) != 0) {
        throw std::runtime_error{"no password was typed"};
    }
    return typed.data();
}

/// The first line of `file` if that is given, else ORCHARD_PASSWORD, else what is typed at the terminal.
std::string obtainPassword(const std::string& user, const std::string& file) {
    if (!file.empty()) {
        const std::string text = api::readTextFile(file).text;
        return text.substr(0, text.find_first_of("\r\n"));
    }
    const char* variable = std::getenv("ORCHARD_PASSWORD");
    return variable != nullptr ? variable : promptForPassword(user);
}

void applyOption(const std::string& option, const std::string& value, auto set) try {
    if (!value.empty()) {
        set();
    }
} catch (const jms::IllegalArgumentException& error) {
    throw UsageError{option + ": " + error.what()};
}

template <class Kind>
Kind fromCommandLine(const std::string& text) try {
    return Kind{text};
} catch (const jms::JMSException& error) {
    throw UsageError{error.what()};
}

} // namespace

jms::ConnectionFactory ConnectionOptions::factory() const {
    jms::ConnectionFactory made;
    if (!factoryName.empty()) {
        made = jndi::InitialContext::merged(directory).lookup<jms::ConnectionFactory>(factoryName);
    } else if (server.empty()) {
        applyMqServer(made);
    }
    applyOption("--server", server, [&] { setAddress(made, server); });
    applyOption("--channel", channel, [&] { made.setProperty("CHANNEL", channel); });
    applyOption("--qmgr", queueManager, [&] { made.setProperty("QMANAGER", queueManager); });
    applyOption("--client-id", clientId, [&] { made.setProperty("CLIENTID", clientId); });
    applyOption("--user", user, [&] {
        made.setProperty("USERID", user);
        made.setProperty("PASSWORD", obtainPassword(user, passwordFile));
    });
    return made;
}

jms::ConnectionFactory ConnectionOptions::queueManagerFactory() const {
    jms::ConnectionFactory made = factory();
    if (const std::string provider = made.getProperty("PROVIDER"); provider != "mq") {
        throw UsageError{"this command needs a queue manager, but " + api::quote(factoryName) + " has PROVIDER " +
                         provider + "; use that broker's own tools"};
    }
    return made;
}

jms::Destination ConnectionOptions::destination(const std::string& nameOrUri) const {
    if (isUri(nameOrUri)) {
        return fromCommandLine<jms::Destination>(nameOrUri);
    }
    if (directory.empty()) {
        throw UsageError{
            api::quote(nameOrUri) +
            " is not a URI; write topic://a/b or queue:///Q1, or give the --directory that holds the name"};
    }
    return jndi::InitialContext::merged(directory).lookup<jms::Destination>(nameOrUri);
}

jms::Queue ConnectionOptions::queue(const std::string& nameOrUri) const {
    if (isUri(nameOrUri) || directory.empty()) {
        return fromCommandLine<jms::Queue>(nameOrUri);
    }
    return jndi::InitialContext::merged(directory).lookup<jms::Queue>(nameOrUri);
}

} // namespace orchard::cli
