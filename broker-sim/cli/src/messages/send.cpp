#include "client_commands.hpp"
#include "exit.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <api/text.hpp>
#include <core/base/limits.hpp>
#include <orchard/jms.hpp>

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <unistd.h>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;

std::string remainingLines(Input& input) {
    std::string lines;
    try {
        while (const std::optional<std::string> line = input.readTextLine()) {
            lines += *line + '\n';
        }
    } catch (const std::runtime_error&) { // What cannot be read as lines of text was not written by `receive`.
    }
    return lines;
}

/// The path of a new file that only its owner can read. Empty if it cannot be written.
std::string saveToNewFile(std::string_view content) {
    constexpr std::string_view suffix = ".jsonl";
    const char* folder = std::getenv("TMPDIR");
    // Unlike /tmp, this outlasts a restart of the machine.
    std::string path =
        std::string{folder != nullptr && *folder != '\0' ? folder : "/var/tmp"} + "/orchard-unsent-XXXXXX";
    path += suffix;
    const std::unique_ptr<FILE, int (*)(FILE*)> file{::fdopen(::mkstemps(path.data(), suffix.size()), "w"),
                                                     std::fclose};
    if (file && (std::fwrite(content.data(), content.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0 ||
                 ::fsync(::fileno(file.get())) != 0)) {
        ::unlink(path.c_str());
        return {};
    }
    return file ? path : "";
}

/// After a failure, if the input is a pipe, saves the current line and the rest of the pipe to a new file. They may be
/// the only copy, because `orchard receive` acknowledges a message once it is in the pipe. Returns text to append to
/// the error, which says where they are. It is empty if there were none.
std::string saveUnsent(const std::optional<std::string>& currentLine, Input& input) {
    const std::string lines = input.closePipe() ? (currentLine ? *currentLine + '\n' : "") + remainingLines(input) : "";
    if (lines.empty()) {
        return {};
    }
    const std::string path = saveToNewFile(lines);
    if (path.empty()) {
        std::cerr << lines;
    }
    return "; the lines that had come and were not sent are " +
           (path.empty() ? "above, because no file could be made for them" : "in " + path);
}

/// Takes NAME[:TYPE]=VALUE.
jms::ValueMap parseProperties(const std::vector<std::string>& arguments) {
    jms::ValueMap properties;
    for (const std::string& argument : arguments) {
        const std::size_t equals = argument.find('=');
        if (equals == std::string::npos) {
            throw UsageError{"--property " + api::quote(argument) + ": write NAME=VALUE or NAME:TYPE=VALUE"};
        }
        const std::size_t colon = std::min(argument.find(':'), equals);
        const std::string name{api::trimmed(argument.substr(0, colon))};
        const std::string type = colon < equals ? argument.substr(colon + 1, equals - colon - 1) : "string";
        try {
            const jms::Value value = parseValue(name, type, argument.substr(equals + 1));
            jms::Message{}.setObjectProperty(name, value); // Finds a bad name before anything is sent.
            if (!properties.emplace(name, value).second) {
                throw std::runtime_error{api::quote(name) + " is given twice"};
            }
        } catch (const std::runtime_error& error) {
            throw UsageError{std::string{"--property: "} + error.what()};
        }
    }
    return properties;
}

std::chrono::milliseconds timeToLive(const jms::Message& message) {
    if (message.getJMSExpiration() == jms::Timestamp{}) {
        return 0ms;
    }
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    return std::max(1ms, message.getJMSExpiration() - now);
}

bool isBlankOrComment(std::string_view line) {
    const std::string_view text = api::trimmed(line);
    return text.empty() || ((text.starts_with('#') || text.starts_with("//")) && text.find('\n') == std::string::npos);
}

/// Sends one message at a time, so that a failure leaves no gap and at most one message in doubt.
class Sender {
public:
    explicit Sender(const SendOptions& options) : options_{options}, properties_{parseProperties(options.properties)} {
        jms::Destination destination = options.connection.destination(options.destination);
        if (options.retain && !destination.is<jms::Topic>()) {
            throw UsageError{"--retain needs a topic, and " + destination.toString() + " is a queue"};
        }
        if (options.printIds) {
            destination.setProperty("PUTASYNCALLOWED", false);
        }
        connection_ = options.connection.factory().createConnection();
        producer_ = connection_.createSession().createProducer(destination, {.retain = options.retain});
    }

    void send(std::string content) {
        if (options_.json && isBlankOrComment(content)) {
            return;
        }
        jms::Message message = makeMessage(std::move(content));
        for (const auto& [name, value] : properties_) {
            message.setObjectProperty(name, value);
        }
        producer_.send(message,
                       options_.nonPersistent ? jms::DeliveryMode::NonPersistent : message.getJMSDeliveryMode(),
                       message.getJMSPriority(), timeToLive(message));
        ++sent_;
        if (options_.printIds) {
            writeOut(message.getJMSMessageID() + "\n");
        }
    }

    /// Sends what `next` returns until it returns nothing. An error begins with `place` and the item's number.
    void sendAll(const std::string& place, auto next) {
        std::size_t number = 1;
        try {
            for (; std::optional<std::string> content = next(); ++number) {
                send(std::move(*content));
            }
        } catch (const std::runtime_error& error) {
            throw std::runtime_error{fmt::format("{}{}: {} ({} sent)", place, number, error.what(), sent_)};
        }
    }

    /// Throws if an asynchronous put failed.
    void confirm() {
        producer_.close();
        connection_.close();
    }

private:
    jms::Message makeMessage(std::string content) const {
        if (options_.json) {
            return messageFromJson(content);
        }
        if (options_.bytes) {
            return jms::BytesMessage{content};
        }
        if (const std::size_t offset = api::findInvalidUtf8(content); offset != std::string::npos) {
            throw std::runtime_error{
                fmt::format("byte {} is not valid UTF-8; convert the text, or send it with --bytes", offset + 1)};
        }
        return jms::TextMessage{std::move(content)};
    }

    const SendOptions& options_;
    jms::ValueMap properties_;
    jms::Connection connection_;
    jms::MessageProducer producer_;
    std::size_t sent_ = 0;
};

void sendJsonLines(const SendOptions& options) {
    constexpr std::size_t longestEscape = std::string_view{"\\u0000"}.size();
    Input input{options.file.empty() ? "-" : options.file, core::limits::messageLength * longestEscape};
    std::optional<std::string> line;
    try {
        Sender sender{options};
        sender.sendAll(input.name() + ", line ", [&] {
            line.reset(); // It has been sent, whether or not the next can be read.
            return line = input.readTextLine();
        });
        sender.confirm();
    } catch (const UsageError& error) {
        throw UsageError{error.what() + saveUnsent(line, input)};
    } catch (const std::runtime_error& error) {
        if (const std::string savedTo = saveUnsent(line, input); !savedTo.empty()) {
            throw std::runtime_error{error.what() + savedTo};
        }
        throw;
    }
}

} // namespace

void send(const SendOptions& options) {
    if (options.json && options.texts.empty()) {
        sendJsonLines(options);
        return;
    }
    Sender sender{options};
    if (!options.texts.empty()) {
        auto text = options.texts.begin();
        sender.sendAll("message ", [&] { return text != options.texts.end() ? std::optional{*text++} : std::nullopt; });
    } else if (!options.file.empty()) {
        sender.send(Input{options.file, core::limits::messageLength}.readAll());
    } else {
        Input input{"-", core::limits::messageLength};
        sender.sendAll(input.name() + ", line ",
                       [&] { return options.bytes ? input.readRawLine() : input.readTextLine(); });
    }
    sender.confirm();
}

} // namespace orchard::cli
