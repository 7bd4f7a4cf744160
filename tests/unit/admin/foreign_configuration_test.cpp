// Configuration that was written for IBM MQ.
#include "manager.hpp"

#include <QFile>
#include <QTest>

using namespace orchard;

class ForeignConfigurationTest : public QObject {
    Q_OBJECT

private slots:
    void theDefaultObjectsLoadWithFewNoticesAndCanBeDumped() {
        QFile file(QFINDTESTDATA("ibm-defaults.mqsc"));
        QVERIFY(file.open(QFile::ReadOnly));
        test::Manager m;
        const QString report = QString::fromStdString(m.script(file.readAll().toStdString()));
        QVERIFY(report.contains("notices of no effect were left out"));
        QVERIFY(report.count("ORC0001W") < 20);
        QCOMPARE(m.column("DISPLAY CHANNEL(SYSTEM.DEF.AMQP) ALL", "TMPQPRFX"), "AMQP.*");

        const std::string dump = m.run("DUMP QMGR").text();
        m.restart();
        QCOMPARE(m.run("DUMP QMGR").text(), dump);
        test::Manager().script(dump);
    }

    void commandsOfRealScriptsAreAccepted() {
        test::Manager m;
        m.script(R"(DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) DISCINT(600)
DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('localhost(1414)') KAINT(AUTO)
DEFINE CHANNEL(OUT) CHLTYPE(SDR) CONNAME('localhost(1415)') XMITQ(X) COMPMSG(ZLIBFAST)
DEFINE CHANNEL(IN) CHLTYPE(RCVR) MREXIT(' ')
ALTER QMGR KEYRPWD('placeholder')
SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST(*MQADMIN) ACTION(REMOVE)
STOP LISTENER('SYSTEM.LISTENER.TCP.1'))");
        QCOMPARE(m.column("DISPLAY CHANNEL(OUT) COMPMSG", "COMPMSG"), "ZLIBFAST");
        QVERIFY(m.run("DUMP QMGR").text().find("placeholder") == std::string::npos);
    }

    void whatCannotBeServedIsStoredAndNotUsed_data() {
        QTest::addColumn<QString>("attributes");
        for (const char* each : {"CHLTYPE(SVRCONN) SCYEXIT(X)", "CHLTYPE(SVRCONN) SSLCIPH(RC4_MD5_US)",
                                 "CHLTYPE(RQSTR) CONNAME(A)", "CHLTYPE(RCVR) PUTAUT(CTX)", "CHLTYPE(RCVR) MREXIT(X)",
                                 "CHLTYPE(SDR) CONNAME(A) XMITQ(X) PROPCTL(NONE)", "CHLTYPE(SVRCONN) RCVEXIT(X)"}) {
            QTest::newRow(each) << each;
        }
    }
    void whatCannotBeServedIsStoredAndNotUsed() {
        QFETCH(QString, attributes);
        test::Manager m;
        QVERIFY(m.script("DEFINE CHANNEL(C) " + attributes.toStdString()).find("ORC0010W") != std::string::npos);
        const admin::Reply start = m.run("START CHANNEL(C)");
        QVERIFY(!start.succeeded());
        QVERIFY(start.text().find("Orchard cannot serve") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(ForeignConfigurationTest)
#include "foreign_configuration_test.moc"
