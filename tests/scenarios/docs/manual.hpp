#pragma once

#include <QDir>
#include <QDirIterator>
#include <QRegularExpression>

#include <stdexcept>

namespace orchard::test {

/// A fenced block of the README or docs/.
struct Block {
    /// PAGE-n, for the nth of its language on that page.
    QString name;
    QString text;
};

inline QString readSource(const QString& path) {
    QFile file{QDir{ORCHARD_SOURCE}.filePath(path)};
    if (!file.open(QFile::ReadOnly)) {
        throw std::runtime_error("cannot read " + path.toStdString());
    }
    return QString::fromUtf8(file.readAll());
}

inline QFileInfoList pages() {
    QFileInfoList found{QFileInfo{ORCHARD_SOURCE "/README.md"}};
    for (QDirIterator each{ORCHARD_SOURCE "/docs", {"*.md"}, QDir::Files, QDirIterator::Subdirectories};
         each.hasNext();) {
        found << QFileInfo{each.next()};
    }
    return found;
}

inline QList<Block> blocksIn(const QString& language) {
    const QRegularExpression fenced{R"((?ms)^```(\w*)\n(.*?)^```$)"};
    QList<Block> blocks;
    for (const QFileInfo& page : pages()) {
        int count = 0;
        for (const QRegularExpressionMatch& match : fenced.globalMatch(readSource(page.filePath()))) {
            if (match.captured(1) == language) {
                blocks.append({page.baseName() + '-' + QString::number(++count), match.captured(2)});
            }
        }
    }
    return blocks;
}

inline std::string blockOf(const QString& language, const QString& name) {
    for (const Block& block : blocksIn(language)) {
        if (block.name == name) {
            return block.text.toStdString();
        }
    }
    throw std::runtime_error("the manual has no " + language.toStdString() + " block " + name.toStdString());
}

} // namespace orchard::test
