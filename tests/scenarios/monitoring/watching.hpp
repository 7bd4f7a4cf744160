#pragma once

#include <support/desk.hpp>

namespace orchard::test {

/// `orchard monitor --json`, once it is attached.
inline Process watch(const Desk& desk, Arguments arguments) {
    arguments.insert(arguments.begin(), {"monitor", "--json"});
    Process watcher{desk.broker.client(arguments)};
    if (!watcher.waitForErr("listening")) {
        throw std::runtime_error{watcher.kill().describe()};
    }
    return watcher;
}

/// The blank-separated members that each line has, joined by blanks, and the lines by commas.
inline QString summary(const std::vector<std::string>& lines, const QString& members) {
    QStringList all;
    for (const std::string& line : lines) {
        const QJsonObject object = parseLine(line);
        QStringList values;
        for (const QString& member : members.split(' ')) {
            if (object.contains(member)) {
                values += object[member].toVariant().toString();
            }
        }
        all += values.join(' ');
    }
    return all.join(", ");
}

} // namespace orchard::test
