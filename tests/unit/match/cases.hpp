#pragma once

#include <QFile>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

/// Adds a row for each line of a JSON Lines file of this folder, in the QJsonObject column "example".
inline void addCases(const char* name) {
    QFile file(QFINDTESTDATA(name));
    QVERIFY2(file.open(QIODevice::ReadOnly), name);
    for (int line = 1; !file.atEnd(); ++line) {
        const QJsonObject example = QJsonDocument::fromJson(file.readLine()).object();
        QVERIFY2(!example.isEmpty(), name);
        QTest::addRow("%s:%d", name, line) << example;
    }
}

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string result;
    for (std::size_t i = 0; i < times; ++i) {
        result += text;
    }
    return result;
}
