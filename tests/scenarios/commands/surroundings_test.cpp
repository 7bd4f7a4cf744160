// The command where it is not at home: under a log collector, behind an odd pipe, and with another broker's factory.
#include <support/checks.hpp>
#include <support/temporary_folder.hpp>

#include <QJsonDocument>
#include <QJsonObject>

using namespace orchard::test;

class SurroundingsTest : public QObject {
    Q_OBJECT

    TemporaryFolder folder_;

private slots:
    void aFailedStartIsLoggedAsJson_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("cause");
        const auto script = [this](const char* name, const char* text) {
            return QString::fromStdString(folder_.write(name, text));
        };
        QTest::newRow("name") << "Q M" << script("good.mqsc", "DEFINE QLOCAL(A)") << "1 to 48 letters";
        QTest::newRow("no script") << "QM1" << QString::fromStdString(folder_.path("absent")) << "cannot read";
        QTest::newRow("bad script") << "QM1" << script("bad.mqsc", "DEFINE QLOCAL(A) MAXDEPHT(1)") << "MAXDEPTH";
    }

    void aFailedStartIsLoggedAsJson() {
        QFETCH(QString, name);
        QFETCH(QString, script);
        QFETCH(QString, cause);
        const Outcome outcome =
            runOrchard({"serve", name.toStdString(), "--port", "0", "--data", folder_.path("data"), "--mqsc",
                        script.toStdString(), "--log-format", "json", "--log-level", "error"});
        VERIFY_EXIT(outcome, 1);
        VERIFY_CONTAINS(outcome.err, cause.toStdString());
        for (const std::string& line : splitLines(outcome.err)) {
            QVERIFY2(QJsonDocument::fromJson(QByteArray::fromStdString(line)).object().value("level").toString() ==
                         "error",
                     line.c_str());
        }
    }

    void mqscWaitsOnAnInputThatDoesNotBlock() {
        Command command = orchardCommand({"mqsc", "--verify"});
        command.arguments.insert(command.arguments.begin(),
                                 {"sh", "-c", "dd iflag=nonblock count=0 status=none && exec \"$@\"", "sh"});
        Process mqsc{command};
        QVERIFY(mqsc.waitForOut("Starting MQSC"));
        for (const std::string queue : {"FIRST", "SECOND"}) {
            mqsc.write("DEFINE QLOCAL(" + queue + ")\n");
            QVERIFY2(mqsc.waitForOut(queue), mqsc.err().c_str());
        }
        mqsc.closeInput();
        VERIFY_EXIT(mqsc.wait(), 0);
    }

    void commandsForAQueueManagerRefuseAnAmqpFactory() {
        const std::string directory = folder_.write(
            "directory.json", "{\"Far\": {\"type\": \"CF\", \"PROVIDER\": \"amqp\", \"HOSTNAME\": \"127.0.0.1\"}}");
        for (Arguments arguments : {Arguments{"move", "queue:///A", "queue:///B"}, Arguments{"mqsc"},
                                    Arguments{"monitor"}, Arguments{"user", "list"}}) {
            arguments.insert(arguments.end(), {"--directory", directory, "--factory", "Far"});
            VERIFY_REFUSED(runOrchard(arguments), 2, "needs a queue manager", "'Far' has PROVIDER amqp");
        }
    }
};

QTEST_GUILESS_MAIN(SurroundingsTest)
#include "surroundings_test.moc"
