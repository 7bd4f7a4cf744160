#pragma once

#include <orchard/jndi.hpp>

#include <QDir>
#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include <functional>

/// JSON that is easier to type in C++: single quotes stand for double ones.
inline QByteArray json(QByteArray text) {
    return text.replace('\'', '"');
}

inline QByteArray contentOf(const std::string& path) {
    QFile file{QString::fromStdString(path)};
    return file.open(QIODevice::ReadOnly) ? file.readAll() : "(no such file)";
}

inline QString errorOf(const std::function<void()>& action) {
    try {
        action();
        return "no error";
    } catch (const orchard::jndi::NamingException& error) {
        return error.what();
    }
}

#define VERIFY_HOLDS(text, part)                                                                                       \
    do {                                                                                                               \
        const QString whole{text};                                                                                     \
        QVERIFY2(whole.contains(part), qPrintable(whole));                                                             \
    } while (false)

#define VERIFY_ERROR(statement, part) VERIFY_HOLDS(errorOf([&] { statement; }), part)

/// A temporary folder for a test's files.
class Scratch {
public:
    std::string path(const QString& name = ".") const { return QDir::cleanPath(folder_.filePath(name)).toStdString(); }

    std::string write(const QString& name, const QByteArray& content) const {
        QFile file{folder_.filePath(name)};
        if (!QDir{}.mkpath(QFileInfo{file}.path()) || !file.open(QIODevice::WriteOnly) || file.write(content) < 0) {
            throw std::runtime_error{"cannot write " + path(name)};
        }
        return path(name);
    }

    orchard::jndi::InitialContext open(const QByteArray& text) const {
        return orchard::jndi::InitialContext{write("d.json", json(text))};
    }

private:
    QTemporaryDir folder_;
};
