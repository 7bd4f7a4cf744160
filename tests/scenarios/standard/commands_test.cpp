// The `orchard` command and the clone sample, against a queue manager in standard mode.
#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <QRegularExpression>

#include <list>
#include <set>

using namespace orchard::test;

class CommandsTest : public QObject {
    Q_OBJECT

    std::optional<BrokerProcess> broker_;

    Outcome orchard(const Arguments& arguments, std::string_view input = {}) const {
        return run(broker_->client(arguments), input, 3 * patience);
    }

    /// The names of all queues and subscriptions.
    std::string objects() const { return broker_->runMqsc("DISPLAY QLOCAL(*) CURDEPTH\nDISPLAY SUB(*) DURABLE"); }

private slots:
    void init() { broker_.emplace(Arguments{"--standard", "--mqsc", ORCHARD_SAMPLES "/objects.mqsc"}); }

    void messagesAreSentBrowsedAndReceived() {
        VERIFY_EXIT(orchard({"ping"}), 0);
        VERIFY_EXIT(orchard({"send", "queue:///ORDERS"}, "one\ntwo\n"), 0);
        VERIFY_CONTAINS(orchard({"browse", "ORDERS"}).out, "\n2 messages\n");
        VERIFY_PRINTS(orchard({"receive", "queue:///ORDERS", "--count", "2"}), "one\ntwo\n");
        VERIFY_EXIT(orchard({"receive", "topic://prices", "--durable", "audit", "--wait", "0"}), 0);
        VERIFY_EXIT(orchard({"send", "topic://prices", "1.25"}), 0);
        VERIFY_CONTAINS(orchard({"browse", "--subscription", "audit"}).out, "\"1.25\"");
        VERIFY_PRINTS(orchard({"receive", "topic://prices", "--durable", "audit", "--count", "1"}), "1.25\n");
    }

    void messagesAreMovedAndCounted() {
        broker_->runMqsc("DEFINE QLOCAL(OTHER)");
        VERIFY_EXIT(orchard({"send", "queue:///ORDERS"}, "one\ntwo\n"), 0);
        VERIFY_PRINTS(orchard({"move", "ORDERS", "OTHER"}), "moved 2\n");
    }

    void mqscFindsTheFieldsOfAReplyInText() {
        const std::string script = "ALTER QLOCAL(ORDERS) DESCR('new (and old)  orders :-)') NOSHARE\n"
                                   "DISPLAY QLOCAL(ORDERS) DESCR BOQNAME SHARE\n";
        const Outcome report = orchard({"mqsc"}, script);
        VERIFY_EXIT(report, 0);
        VERIFY_CONTAINS(report.out, "QM1");
        VERIFY_CONTAINS(report.out, "DESCR(new (and old)  orders :-))");
        const std::string json = orchard({"mqsc", "--json"}, script).out;
        for (const char* field : {"\"DESCR\":\"new (and old)  orders :-)\"", "\"BOQNAME\":\"\"", "\"SHARE\":false"}) {
            VERIFY_CONTAINS(json, field);
        }
        VERIFY_EXIT(orchard({"mqsc"}, "DISPLAY QLOCAL(MISSING)\n"), 10);
    }

    void theCheckPassesAndTouchesNothingElse_data() {
        QTest::addColumn<bool>("isStandard");
        QTest::addColumn<int>("conversations");
        QTest::addRow("standard") << true << 10;
        QTest::addRow("SHARECNV 0") << true << 0;
        QTest::addRow("Orchard") << false << 10;
    }

    void theCheckPassesAndTouchesNothingElse() {
        QFETCH(bool, isStandard);
        QFETCH(int, conversations);
        if (!isStandard) {
            broker_.emplace(Arguments{"--mqsc", ORCHARD_SAMPLES "/objects.mqsc"});
        }
        broker_->runMqsc(
            "ALTER QLOCAL(ORDERS) BOTHRESH(1)\nALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(" +
            std::to_string(conversations) + ")");
        VERIFY_EXIT(orchard({"send", "queue:///ORDERS", "somebody else's"}), 0);
        const auto withoutReplyQueue = [this] {
            return QString::fromStdString(objects()).remove(QRegularExpression{"AMQ\\.MQSC\\.\\w+"});
        };
        const QString before = withoutReplyQueue();
        const Outcome outcome = orchard({"ping", "--check", "ORDERS", "--topic", "prices"});
        QVERIFY2(outcome.exitCode == 0, outcome.out.substr(0, 3000).c_str());
        QCOMPARE(QString::fromStdString(outcome.out).count(QRegularExpression{" ok\n"}), 23);
        VERIFY_CONTAINS(outcome.out, "-> MQCMIT");
        QCOMPARE(withoutReplyQueue(), before);
        VERIFY_CONTAINS(orchard({"browse", "ORDERS", "--json"}).out, "\"redelivered\":false");
    }

    void aFailedCheckShowsBytesButNoLoginOrBody() {
        broker_->runMqsc("ALTER QLOCAL(ORDERS) MAXMSGL(50000)");
        Command command = broker_->client({"ping", "--check", "ORDERS", "--user", "zebra"});
        command.environment["ORCHARD_PASSWORD"] = "swordfish";
        const Outcome outcome = run(command, {}, 3 * patience);
        VERIFY_EXIT(outcome, 1);
        QVERIFY(QString::fromStdString(outcome.out).contains(QRegularExpression{"long message +FAILED: .*2030"}));
        VERIFY_CONTAINS(outcome.out, "not checked: give --topic");
        const QString bytes = QString::fromStdString(outcome.out).remove(QRegularExpression{"\\n +\\d+ | \\S*$| "});
        QVERIFY(bytes.contains("4f5244455253")); // The queue's name.
        for (const QByteArray secret : {"zebr", "swor", "xxxx"}) {
            QVERIFY2(!bytes.contains(secret) && !bytes.contains(secret.toHex()), secret);
        }
    }

    void aCheckThatCannotBeginSaysWhy() {
        const Outcome outcome = orchard({"ping", "--check", "MISSING"});
        VERIFY_EXIT(outcome, 1);
        VERIFY_CONTAINS(outcome.out, "2085");
        QVERIFY(outcome.out.find("browser") == std::string::npos);
    }

    void theClonesLoseNothingWhenOneIsKilledOrFails() {
        constexpr int total = 600;
        broker_->runMqsc(
            "DEFINE QLOCAL(BACKOUT)\nALTER QMODEL(SYSTEM.DURABLE.MODEL.QUEUE) BOTHRESH(3) BOQNAME(BACKOUT)");
        const std::map<std::string, std::string> environment{{"MQ_PORT", std::to_string(broker_->port())}};
        std::list<Process> clones;
        for (int count = 0; count < 3; ++count) {
            clones.emplace_back(Command{{ORCHARD_BUILD "/samples/cloned_subscriber"}, environment, ORCHARD_SAMPLES});
            VERIFY_LISTENING(clones.back());
        }
        const auto publish = [&](int first, int last) {
            std::string lines;
            for (int price = first; price <= last; ++price) {
                lines += std::to_string(price) + (price == total / 2 ? "\npoison\n" : "\n");
            }
            return run(broker_->client({"send", "topic://Price/Fruit/Apples"}), lines);
        };
        VERIFY_EXIT(publish(1, total / 2), 0);
        QVERIFY(clones.front().waitForLines(1));
        clones.front().kill();
        VERIFY_EXIT(publish(total / 2 + 1, total), 0);

        std::set<std::string> handled;
        std::multiset<std::string> unflagged;
        QVERIFY(waitUntil([&] {
            unflagged.clear();
            for (const Process& clone : clones) {
                for (const std::string& line : clone.lines()) {
                    handled.insert(line.substr(0, line.find(' ')));
                    line.ends_with("redelivered") ? void() : void(unflagged.insert(line));
                }
            }
            return handled.size() == total;
        }));
        QVERIFY(std::ranges::adjacent_find(unflagged) == unflagged.end());
        VERIFY_PRINTS(orchard({"receive", "queue:///BACKOUT", "--count", "1"}), "poison\n");
    }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
