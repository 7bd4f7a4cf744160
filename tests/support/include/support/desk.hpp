#pragma once

#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace orchard::test {

inline QJsonObject parseLine(const std::string& line) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(line)).object();
}

/// An administrator's desk: a queue manager, and nothing but the `orchard` command to work on it.
struct Desk {
    BrokerProcess broker{{"QMPS"}};

    Outcome attempt(const Arguments& arguments, std::string_view input = {}) const {
        return run(broker.client(arguments), input);
    }
    /// Returns standard output. Throws unless it exits 0.
    std::string orchard(const Arguments& arguments, std::string_view input = {}) const {
        const Outcome outcome = attempt(arguments, input);
        if (outcome.exitCode != 0) {
            throw std::runtime_error{outcome.describe()};
        }
        return outcome.out;
    }
    std::string mqsc(std::string_view script) const { return orchard({"mqsc"}, script); }
    void publish(const std::string& topic, const std::string& text) const {
        orchard({"send", "topic://" + topic, text});
    }

    /// Those of the blank-separated headings that the displayed objects have, with their values joined by blanks.
    std::string shown(const std::string& commands, const QString& headings) const {
        QStringList values;
        for (const std::string& line : attempt({"mqsc", "--json"}, commands).lines()) {
            for (const auto object : parseLine(line)["objects"].toArray()) {
                for (const QString& heading : headings.split(' ')) {
                    if (object.toObject().contains(heading)) {
                        values += object.toObject()[heading].toVariant().toString();
                    }
                }
            }
        }
        return values.join(' ').toStdString();
    }
    std::string depths(const std::string& queues) const {
        return shown("DISPLAY QLOCAL(" + queues + ") CURDEPTH", "CURDEPTH");
    }

    /// `orchard receive`, once it is attached.
    Process listen(Arguments arguments) const {
        arguments.insert(arguments.begin(), "receive");
        Process receiver{broker.client(arguments)};
        if (!receiver.waitForErr("listening")) {
            throw std::runtime_error{receiver.kill().describe()};
        }
        return receiver;
    }
};

} // namespace orchard::test
