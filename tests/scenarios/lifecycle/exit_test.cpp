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
};

QTEST_GUILESS_MAIN(ExitTest)
#include "exit_test.moc"
