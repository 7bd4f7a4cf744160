#include <support/broker_process.hpp>
#include <support/checks.hpp>
#include <support/proxy.hpp>

using namespace orchard::test;

class BenchTest : public QObject {
    Q_OBJECT

    BrokerProcess broker_;

private slots:
    void eachWorkloadEndsWithItsFigure_data() {
        QTest::addColumn<QString>("workload");
        for (const char* name : {"w1-2k", "w1-128", "w2", "w3", "w4-1", "w4-8", "w5", "w6", "pick-10", "embedded",
                                 "stream-2k", "fresh-2k", "fresh-128", "latency"}) {
            QTest::newRow(name) << name;
        }
    }

    void eachWorkloadEndsWithItsFigure() {
        const QFETCH(QString, workload);
        const Outcome outcome = workload == "embedded"
                                    ? runOrchard({"bench", "embedded"})
                                    : run(broker_.client({"bench", workload.toStdString(), "--seconds", "0.3",
                                                          "--idle-connections", "3", "--other-subscriptions", "3"}));
        VERIFY_EXIT(outcome, 0); // Only if every message has arrived.
        bool isNumber = false;
        QString::fromStdString(outcome.lines().back()).toDouble(&isNumber);
        QVERIFY2(isNumber, outcome.out.c_str());
        QVERIFY(run(broker_.client({"mqsc"}), "DISPLAY SUB(*)").out.find("orchard-bench") == std::string::npos);
    }

    void latencyCountsAStallForEveryMessageThatWasDue() {
        Proxy proxy{broker_.port()};
        Process bench{orchardCommand({"bench", "latency", "--seconds", "0.5", "--no-async-put", "--server",
                                      "127.0.0.1:" + std::to_string(proxy.port())})};
        QTRY_VERIFY_WITH_TIMEOUT(proxy.bytes(Proxy::Way::ToBroker) > 100'000, 60'000);
        // It holds up one send. The stall is the load here, and a slow machine can only lengthen it.
        proxy.stall();
        QTest::qSleep(1000);
        proxy.resume();
        const Outcome outcome = bench.wait();
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "sent 5000 received 5000");
        VERIFY_CONTAINS(outcome.out, "99.9th percentile");
        QVERIFY2(std::stod(outcome.lines().back()) > 500'000, outcome.out.c_str());
    }
};

QTEST_GUILESS_MAIN(BenchTest)
#include "bench_test.moc"
