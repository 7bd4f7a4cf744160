#include "kit/kit.hpp"

#include <orchard/broker.hpp>

#include <QProcess>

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
        for (int run = 0; run < 5; ++run) {
            QProcess leaver;
            leaver.start(LEAVER, arguments);
            QVERIFY(leaver.waitForFinished(30'000));
            QVERIFY2(leaver.exitStatus() == QProcess::NormalExit && leaver.exitCode() == 7,
                     leaver.readAllStandardError().constData());
        }
    }
};

QTEST_GUILESS_MAIN(ExitTest)
#include "exit_test.moc"
