#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <orchard/jms.hpp>

#include <QRegularExpression>
#include <sqlite3.h>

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

    static bool hasAsio() { return std::filesystem::exists(ORCHARD_BUILD "/samples/worker_pool"); }

    /// The first value of the result, or an empty string while there is no such table.
    static std::string query(const std::string& path, const char* sql) {
        sqlite3* database = nullptr;
        sqlite3_open(path.c_str(), &database);
        std::string result;
        const auto keep = [](void* kept, int, char** values, char**) {
            *static_cast<std::string*>(kept) = *values;
            return 0;
        };
        sqlite3_exec(database, sql, keep, &result, nullptr);
        sqlite3_close(database);
        return result;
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

    void theEpollLoopWaitsForPricesAndInput() {
        Process loop{sample("epoll_loop")};
        VERIFY_LISTENING(loop);
        VERIFY_EXIT(run(sample("producer", {"1.25", "1.30"})), 0);
        QVERIFY(loop.waitForLines(2));
        loop.write("\n");
        VERIFY_PRINTS(loop.wait(), "apples cost 1.25\napples cost 1.30\n");
    }

    void theCoroutineQuotesOrdersUntilItIsCancelled() {
        if (!hasAsio()) {
            QSKIP("the build has no Asio");
        }
        Process quotes{broker_.client({"receive", "topic://Price/Fruit/Quotes", "--count", "2"})};
        Process coroutine{sample("asio_coroutine")};
        VERIFY_LISTENING(quotes);
        VERIFY_LISTENING(coroutine);
        VERIFY_EXIT(run(broker_.client({"send", "queue:///ORDERS", "pears", "figs"})), 0);
        VERIFY_PRINTS(quotes.wait(), "pears cost 1.25\nfigs cost 1.25\n");
        QVERIFY(waitUntil(
            [&] { return broker_.runMqsc("DISPLAY QSTATUS(ORDERS)").find("CURDEPTH(0)") != std::string::npos; }));
        VERIFY_EXIT(coroutine.stop(), 0);
    }

    void theWorkerPoolStoresEachOrderOnceAcrossKills() {
        if (!hasAsio()) {
            QSKIP("the build has no Asio");
        }
        constexpr int rounds = 4, ordersOfRound = 300;
        const TemporaryFolder folder;
        const std::string path = folder.path("orders.db");
        const auto stored = [&] {
            return QByteArray::fromStdString(query(path, "SELECT count(*) FROM orders")).toInt();
        };
        const auto context = broker_.connectionFactory().createContext(orchard::jms::SessionMode::Transacted);
        for (int round = 0, number = 0; round < rounds; ++round) {
            for (int count = 0; count < ordersOfRound; ++count, ++number) {
                context.createProducer()
                    .setProperty("JMSXGroupID", std::to_string(number % 7))
                    .send(orchard::jms::Queue{"ORDERS"}, std::to_string(number));
            }
            context.commit();
            const int before = stored();
            Process pool{sample("worker_pool", {path})};
            QVERIFY2(waitUntil([&] { return stored() >= before + 20; }), pool.err().c_str());
            pool.kill();
        }
        const auto isEmpty = [&] {
            return broker_.runMqsc("DISPLAY QSTATUS(ORDERS)").find("CURDEPTH(0)") != std::string::npos;
        };
        QVERIFY(waitUntil([&] { return run(sample("worker_pool", {path})).exitCode != 0 || isEmpty(); }) && isEmpty());
        QCOMPARE(stored(), rounds * ordersOfRound);
        QCOMPARE(query(path, "SELECT count(DISTINCT body) FROM orders"), std::to_string(rounds * ordersOfRound));
        QCOMPARE(
            query(path, "SELECT count(*) FROM orders a, orders b WHERE a.body + 7 = 0 + b.body AND a.rowid > b.rowid"),
            "0");
    }

    void hooksCarryATraceFromAnOrderToItsQuote() {
        const std::string trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-";
        Process quotes{broker_.client({"receive", "topic://Price/Fruit/Quotes", "--count", "1", "--json"})};
        Process service{sample("tracing")};
        VERIFY_LISTENING(quotes);
        VERIFY_LISTENING(service);
        VERIFY_EXIT(run(broker_.client({"send", "queue:///ORDERS", "figs", "--property",
                                        "traceparent=" + trace + "00f067aa0ba902b7-01"})),
                    0);
        const std::string quote = quotes.wait().out;
        service.write("\n");
        const std::vector<std::string> lines = service.wait().lines();
        QCOMPARE(lines.size(), 3);
        QVERIFY(lines[0].starts_with("handle " + trace) && lines[1].starts_with("send " + trace));
        VERIFY_CONTAINS(quote, lines[1].substr(5));
        QCOMPARE(lines[2], "1 received, 1 sent");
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
