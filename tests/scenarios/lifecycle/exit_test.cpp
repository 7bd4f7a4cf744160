#include "kit/kit.hpp"

#include <orchard/broker.hpp>
#include <support/process.hpp>

using namespace kit;

class ExitTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;

private slots:
    void aProgramCanEndWithItsConnectionsOpen_data() {
        QTest::addColumn<QStringList>("arguments");
        for (const char* how :
             {"local", "static", "leaked", "blocked", "leaked, from a listener", "static, from a listener"}) {
            QTest::addRow("%s", how) << QStringList{how, QString::number(broker_.port())};
            QTest::addRow("%s, with its own broker", how) << QStringList{how};
        }
    }

    void aProgramCanEndWithItsConnectionsOpen() {
        QFETCH(QStringList, arguments);
        orchard::test::Command leaver{{LEAVER}};
        for (const QString& argument : arguments) {
            leaver.arguments.push_back(argument.toStdString());
        }
        for (int run = 0; run < 5; ++run) {
            const orchard::test::Outcome outcome = orchard::test::run(leaver);
            QVERIFY2(outcome.exitCode == 7, outcome.describe().c_str());
        }
    }

    void aForkedChildLeavesItsParentAlone_data() {
        QTest::addColumn<QStringList>("arguments");
        for (const char* how : {"returns", "uses handles", "connects", "lingers", "in a listener"}) {
            QTest::addRow("%s", how) << QStringList{how, QString::number(broker_.port())};
            QTest::addRow("%s, with its own broker", how) << QStringList{how};
        }
    }

    void aForkedChildLeavesItsParentAlone() {
        QFETCH(QStringList, arguments);
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
        QSKIP("ThreadSanitizer cannot follow a program with threads through fork()");
#endif
#endif
        // In a child, what only the parent's threads pointed to would count as leaked.
        orchard::test::Command forker{{FORKER}, {{"ASAN_OPTIONS", "detect_leaks=0"}}};
        for (const QString& argument : arguments) {
            forker.arguments.push_back(argument.toStdString());
        }
        const orchard::test::Outcome outcome = orchard::test::run(forker);
        QVERIFY2(outcome.exitCode == 0 && outcome.out == "the parent works\n", outcome.describe().c_str());
    }
};

QTEST_GUILESS_MAIN(ExitTest)
#include "exit_test.moc"
