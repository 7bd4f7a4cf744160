#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <QRegularExpression>

#include <filesystem>

using namespace orchard::test;

class SamplesTest : public QObject {
    Q_OBJECT

    Command sample(const std::string& name, Arguments arguments = {}) const {
        arguments.insert(arguments.begin(), ORCHARD_BUILD "/samples/" + name);
        return {arguments, {{"MQ_PORT", std::to_string(broker_.port())}}, ORCHARD_SAMPLES};
    }

    static Outcome runDemo(const std::string& build) {
        return run({.arguments = {"bash", ORCHARD_SAMPLES "/demo.sh"},
                    .environment = {{"ORCHARD_BUILD", build}},
                    .orphanSignal = SIGTERM},
                   {}, 3 * patience);
    }

    BrokerProcess broker_{{"--mqsc", ORCHARD_SAMPLES "/objects.mqsc"}};

private slots:
    void theListenerHearsTheProducerUnderTheAnchor() {
        Process listener{sample("listener")};
        Process outsider{broker_.client({"receive", "topic://Price/Fruit/Apples", "--count", "2"})};
        VERIFY_LISTENING(listener);
        VERIFY_LISTENING(outsider);
        VERIFY_EXIT(run(sample("producer", {"1.25", "1.30"})), 0);
        VERIFY_PRINTS(outsider.wait(), "1.25\n1.30\n");
        QVERIFY(listener.waitForLines(2));
        listener.write("\n");
        VERIFY_PRINTS(listener.wait(), "red apples cost 1.25\nred apples cost 1.30\n");
    }

    void theConsumerTakesEachOrderOnce() {
        VERIFY_EXIT(run(broker_.client({"send", "queue:///ORDERS", "3 pears", "1 fig"})), 0);
        VERIFY_PRINTS(run(sample("consumer")), "order: 3 pears\norder: 1 fig\n");
        VERIFY_PRINTS(run(sample("consumer")), "");
    }

    void theReplyComesOnATemporaryTopic() {
        const Outcome outcome = run(sample("request_reply"));
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "Apples cost 1.25 on TEMP/pricing/");
    }

    void theEmbeddedBrokerKeepsItsMessage() {
        VERIFY_PRINTS(run(sample("embedded_broker")), "after a restart: 12 apples\n");
    }

    void theQtConsumerGetsSignals() {
        Process consumer{sample("qt_consumer")};
        VERIFY_LISTENING(consumer);
        VERIFY_EXIT(run(sample("producer", {"2.10", "end"})), 0);
        VERIFY_PRINTS(consumer.wait(), "apples cost 2.10\n");
    }

    void theDemoOfTheClonedSubscriberLosesNothing() {
        const Outcome outcome = runDemo(ORCHARD_BUILD);
        VERIFY_EXIT(outcome, 0);
        const QString report = QString::fromStdString(outcome.out);
        QVERIFY2(report.count(QRegularExpression{R"(clone \d handled: +[1-9])"}) == 3, outcome.out.c_str());
        QVERIFY2(report.contains(QRegularExpression{R"(confirmed: +\d{4})"}), outcome.out.c_str());
        QVERIFY2(report.contains(QRegularExpression{"set aside: +1\nlost: +0\n"}), outcome.out.c_str());
        VERIFY_CONTAINS(outcome.out, "now on Market/Fruit/Apples");
        QVERIFY2(report.contains(QRegularExpression{"SetAsideFailures +3\n"}), outcome.out.c_str());
        QVERIFY2(
            report.contains(QRegularExpression{R"((?s)backlog of (\d{4,}) messages.*is still \1\..*replayed \1\n)"}),
            outcome.out.c_str());
    }

    void theDemoCountsMessagesThatAreDestroyed() {
        namespace fs = std::filesystem;
        const TemporaryFolder build;
        fs::create_directory(build.path("bin"));
        fs::create_directory_symlink(ORCHARD_BUILD "/samples", build.path("samples"));
        // This command clears the queue that it is about to replay.
        const std::string command =
            build.write("bin/orchard", "#!/bin/sh\n"
                                       "real='" ORCHARD_BUILD "/bin/orchard'\n"
                                       "[ $1 != replay ] || echo \"CLEAR QLOCAL(${2#queue:///})\" |\n"
                                       "    \"$real\" mqsc --server localhost:$MQ_PORT\n"
                                       "exec \"$real\" \"$@\"\n");
        fs::permissions(command, fs::perms::owner_all);
        const Outcome outcome = runDemo(build.path());
        VERIFY_EXIT(outcome, 1);
        QVERIFY2(QString::fromStdString(outcome.out).contains(QRegularExpression{R"(lost: +\d{4})"}),
                 outcome.describe().c_str());
    }
};

QTEST_GUILESS_MAIN(SamplesTest)
#include "samples_test.moc"
