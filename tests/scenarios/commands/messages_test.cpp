#include <support/broker_process.hpp>
#include <support/checks.hpp>
#include <support/desk.hpp>
#include <support/proxy.hpp>

using namespace orchard::test;
using namespace std::string_literals;

namespace {

/// The members that a copy of a received message must share with it.
QJsonObject withoutDelivery(const std::string& line) {
    QJsonObject message = parseLine(line);
    for (const char* name : {"messageId", "timestamp", "destination"}) {
        message.remove(name);
    }
    return message;
}

/// The file that a failed `send --json` names.
std::string unsentFile(const Outcome& outcome) {
    return QString::fromStdString(outcome.err).section("not sent are in ", 1).section('\n', 0, 0).toStdString();
}

/// The numbers from `first` to `last`, each on a line between `before` and `after`.
std::string numbered(int first, int last, const std::string& before = "", const std::string& after = "") {
    std::string lines;
    for (int number = first; number <= last; ++number) {
        lines.append(before).append(std::to_string(number)).append(after).append("\n");
    }
    return lines;
}

std::string numberedJson(int first, int last) {
    return numbered(first, last, "{\"body\": \"", "\"}");
}

Command commandThrough(const Proxy& proxy, Arguments arguments) {
    arguments.insert(arguments.end(), {"--server", "127.0.0.1:" + std::to_string(proxy.port())});
    return orchardCommand(arguments);
}

} // namespace

// moc misreads a raw string that holds an apostrophe, an escaped quote or two slashes.
class MessagesTest : public QObject {
    Q_OBJECT

    Command command(const Arguments& arguments) const {
        Command made = broker_.client(arguments);
        made.environment["TMPDIR"] = folder_.path("");
        return made;
    }
    Outcome orchard(const Arguments& arguments, std::string_view input = {}) const {
        return run(command(arguments), input);
    }
    Outcome drain(const std::string& queue, Arguments options = {}) const {
        options.insert(options.begin(), {"receive", queue, "--wait", "0"});
        return orchard(options);
    }

    BrokerProcess broker_;
    TemporaryFolder folder_;
    const std::string a_ = "queue:///A";
    const std::string b_ = "queue:///B";

private slots:
    void initTestCase() { broker_.runMqsc("DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)\nDEFINE QLOCAL(SMALL) MAXDEPTH(2)"); }
    void init() { broker_.runMqsc("CLEAR QLOCAL(A)\nCLEAR QLOCAL(B)\nCLEAR QLOCAL(SMALL)"); }

    void eachTextIsSentAsItIsTyped() {
        VERIFY_PRINTS(orchard({"send", a_, "[1,2]", "", "a b", "--non-persistent", "ping", "--", "-5", "--json"}), "");
        VERIFY_PRINTS(drain(a_), "[1,2]\n\na b\nping\n-5\n--json\n");
    }

    void linesAreReadAsPeopleSaveThem_data() {
        QTest::addColumn<QByteArray>("input");
        QTest::newRow("plain") << QByteArray{"a\n\n\xC3\xA9\n"};
        QTest::newRow("no final newline") << QByteArray{"a\n\n\xC3\xA9"};
        QTest::newRow("mark and CRLF") << QByteArray{"\xEF\xBB\xBF\x61\r\n\r\n\xC3\xA9\r\n"};
        QTest::newRow("CR") << QByteArray{"a\r\r\xC3\xA9\r"};
        QTest::newRow("UTF-16LE") << QByteArray::fromHex("fffe 6100 0d00 0a00 0d00 0a00 e900");
        QTest::newRow("UTF-16BE") << QByteArray::fromHex("feff 0061 000a 000a 00e9 000a");
    }

    void linesAreReadAsPeopleSaveThem() {
        const QFETCH(QByteArray, input);
        VERIFY_EXIT(orchard({"send", a_}, input.toStdString()), 0);
        VERIFY_PRINTS(drain(a_), "a\n\n\xC3\xA9\n");
    }

    void aLineIsSentBeforeTheNextIsTyped() {
        Process sender{broker_.client({"send", a_, "--print-ids"})};
        sender.write("x\n");
        QVERIFY(sender.waitForLines(1));
        const QJsonObject message = parseLine(drain(a_, {"--json"}).out);
        QCOMPARE(message["messageId"].toString().toStdString(), sender.lines().front());
        sender.closeInput();
        VERIFY_EXIT(sender.wait(), 0);
    }

    void aFileArrivesByteForByte() {
        std::string content;
        for (int i = 0; i < 300'000; ++i) {
            content.push_back(static_cast<char>(i * 7));
        }
        const std::string path = folder_.write("blob", content);
        VERIFY_REFUSED(orchard({"send", a_, "--file", path}), 1, "UTF-8", "--bytes");
        VERIFY_EXIT(orchard({"send", a_, "--file", path, "--bytes"}), 0);
        QVERIFY(drain(a_, {"--raw"}).out == content);
        VERIFY_REFUSED(orchard({"send", a_, "--file", folder_.path("absent")}), 1, "absent");
    }

    void typedPropertiesReachSelectors() {
        VERIFY_EXIT(orchard({"send", a_, "--property", "n:int=7", "number", "--property", "q=a=b:c"}), 0);
        VERIFY_EXIT(orchard({"send", a_, "--property", "n=7", "text"}), 0);
        const QJsonObject message = parseLine(drain(a_, {"--selector", "n = 7", "--json"}).out);
        QCOMPARE(message["body"].toString(), "number");
        QCOMPARE(message["destination"].toString(), "queue:///A");
        QCOMPARE(message["redelivered"], QJsonValue{false});
        QCOMPARE(message["properties"]["q"].toString(), "a=b:c");
        QCOMPARE(message["propertyTypes"]["n"].toString(), "int");
        VERIFY_PRINTS(drain(a_), "text\n");
        VERIFY_REFUSED(drain(a_, {"--selector", "n = = 7"}), 1, "2459");
    }

    void whatReceiveWritesSendReads() {
        const std::string input =
            R"({"body": "a\n\u0022b\u0022 \u00e9", "correlationId": "c1", "type": "t", "priority": 4.0, )"
            "\"replyTo\": \"queue:///B\","
            R"( "properties": {"s": 3, "big": 9007199254740993, "ok": true, "f": 0.1}, "propertyTypes": {"s": "short"}})"
            "\n\n# a comment\n"
            R"({"body": "AP8=", "bodyType": "bytes", "persistent": false})"
            "\n"
            R"({"body": {"k": 1, "raw": "AQI="}, "bodyType": "map", "bodyValueTypes": {"raw": "bytes"}})"
            "\n"
            R"({"body": [1.5, "x", null], "bodyType": "stream"})"
            "\n"
            R"({"body": "AQI=", "bodyType": "object"})"
            "\n{}\n";
        VERIFY_EXIT(orchard({"send", a_, "--json"}, input), 0);
        const Outcome first = drain(a_, {"--json"});
        const std::vector<std::string> lines = first.lines();
        QCOMPARE(lines.size(), 6U);
        QCOMPARE(parseLine(lines[0])["body"].toString(), QString::fromUtf8("a\n\"b\" \xC3\xA9"));
        for (const char* part : {R"("big":9007199254740993)", R"("s":"short")", R"("correlationId":"c1")",
                                 "\"replyTo\":\"queue:///B\"", R"("type":"t")", R"("f":0.1)"}) {
            VERIFY_CONTAINS(lines[0], part);
        }
        VERIFY_CONTAINS(lines[1], R"("body":"AP8=","bodyType":"bytes")");
        VERIFY_CONTAINS(lines[1], R"("persistent":false)");
        VERIFY_CONTAINS(lines[2], R"("bodyValueTypes":{"k":"int","raw":"bytes"})");
        VERIFY_CONTAINS(lines[3], R"("body":[1.5,"x",null])");
        VERIFY_CONTAINS(lines[4], R"("body":"AQI=","bodyType":"object")");
        VERIFY_CONTAINS(lines[5], R"("body":null,"bodyType":"none")");

        VERIFY_EXIT(orchard({"send", b_, "--json"}, first.out), 0);
        const std::vector<std::string> copies = drain(b_, {"--json"}).lines();
        QCOMPARE(copies.size(), lines.size());
        for (std::size_t i = 0; i < lines.size(); ++i) {
            QJsonObject original = withoutDelivery(lines[i]);
            QJsonObject copy = withoutDelivery(copies[i]);
            // The provider's own properties, such as the time of the put, describe each send.
            for (QJsonObject* message : {&original, &copy}) {
                QJsonObject properties = message->value("properties").toObject();
                properties.remove("JMS_IBM_PutDate");
                properties.remove("JMS_IBM_PutTime");
                message->insert("properties", properties);
            }
            QCOMPARE(QJsonDocument{copy}.toJson(), QJsonDocument{original}.toJson());
        }
    }

    void whatOtherProgramsSetSurvivesTheRoundTrip() {
        const std::string line =
            R"({"body": {"f": 1.0E-45, "c": "x"}, "bodyType": "map", "bodyValueTypes": {"f": "float", "c": "char"},)"
            R"( "properties": {"Trace-Id": "1", "a.b": null, "in": -0.0, "h": "Cv8=", "c": "x", "n": "NaN",)"
            R"( "JMS_IBM_Character_Set": "0", "JMS_IBM_Format": "\u00d4\u00d8\u00e2\u00e3\u00d9@@@"},)"
            R"( "propertyTypes": {"h": "bytes", "c": "char", "n": "float"}})";
        VERIFY_EXIT(orchard({"send", a_, "--json", line}), 0);
        VERIFY_EXIT(orchard({"send", b_, "--json"}, drain(a_, {"--json"}).out), 0);
        const QJsonObject sent = parseLine(line), copy = parseLine(drain(b_, {"--json"}).out);
        QCOMPARE(copy["bodyValueTypes"], sent["bodyValueTypes"]);
        for (const char* member : {"properties", "propertyTypes"}) {
            for (const QString& name : sent[member].toObject().keys()) {
                QCOMPARE(copy[member][name], sent[member][name]);
            }
        }
        VERIFY_REFUSED(orchard({"send", a_, "--json", R"({"properties": {"a><b": 1}})"}), 1, "a><b", "RFH2");
    }

    void numbersSurviveTheRoundTrip_data() {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("given");
        QTest::addColumn<QString>("printed");
        QTest::newRow("least long") << "long" << "-9223372036854775808" << "-9223372036854775808";
        QTest::newRow("long with a point") << "long" << "9007199254740993.0" << "9007199254740993";
        QTest::newRow("float") << "float" << "0.1" << "0.1";
        QTest::newRow("float that a double rounds wrongly") << "float" << "7.038531E-26" << "7.038531e-26";
        QTest::newRow("greatest double") << "double" << "1.7976931348623157E308" << "1.7976931348623157e+308";
        QTest::newRow("least double") << "double" << "4.9E-324" << "5e-324";
        QTest::newRow("negative zero") << "double" << "-0" << "-0.0";
        QTest::newRow("infinity") << "double" << R"("-Infinity")" << R"("-Infinity")";
        QTest::newRow("digits as text") << "string" << "1.10" << R"("1.10")";
    }

    void numbersSurviveTheRoundTrip() {
        const QFETCH(QString, type);
        const QFETCH(QString, given);
        const QFETCH(QString, printed);
        const QString line = R"({"body": [%1], "bodyType": "stream", "bodyValueTypes": ["%2"]})";
        VERIFY_EXIT(orchard({"send", a_, "--json", line.arg(given, type).toStdString()}), 0);
        VERIFY_EXIT(orchard({"send", b_, "--json"}, drain(a_, {"--json"}).out), 0);
        VERIFY_PRINTS(drain(b_), "[" + printed.toStdString() + "]\n");
    }

    void jsonIsReadAsPeopleTypeIt() {
        const std::string line =
            "{\"Body\": [True, NULL, /* \" */ \"A\t#,]\\\"\",],\u00A0\"bodyType\": \"stream\",} # }";
        VERIFY_EXIT(orchard({"send", a_, "--json", line}), 0);
        VERIFY_PRINTS(drain(a_), "[true,null,\"A\\t#,]\\\"\"]\n");
    }

    void whatAPipeHasBroughtIsSavedIfItCannotBeSent_data() {
        QTest::addColumn<QString>("target");
        QTest::newRow("full") << "queue:///SMALL";
        QTest::newRow("absent") << "queue:///ABSENT";
    }

    void whatAPipeHasBroughtIsSavedIfItCannotBeSent() {
        const QFETCH(QString, target);
        std::string bodies;
        for (int i = 0; i < 400; ++i) {
            bodies += std::to_string(i) + "\n";
        }
        VERIFY_EXIT(orchard({"send", a_, "--non-persistent"}, bodies), 0);
        Command pipeline = command({"--json"});
        pipeline.arguments.insert(pipeline.arguments.begin(),
                                  {"sh", "-c",
                                   R"(a=$1 b=$2 o=$3; shift 3; "$o" receive "$a" "$@" | "$o" send "$b" "$@")", "sh", a_,
                                   target.toStdString()});
        const Outcome failure = run(pipeline);
        VERIFY_EXIT(failure, 1);
        if (const std::string path = unsentFile(failure); !path.empty()) { // The receiver may have written nothing yet.
            VERIFY_EXIT(orchard({"send", b_, "--json", "--file", path}), 0);
        }
        QCOMPARE(drain("queue:///SMALL").out + drain(b_).out + drain(a_).out, bodies);
    }

    void aBadLineStopsTheSendAndIsNamed_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("cause");
        QTest::newRow("not JSON") << "hello" << "one JSON object";
        QTest::newRow("misspelt") << R"({"bodi": "x"})" << "the nearest is body";
        QTest::newRow("twice") << R"({"body": "x", "Body": "y"})" << "twice";
        QTest::newRow("property twice") << R"({"properties": {"n": 1, "n": 2}})" << "twice";
        QTest::newRow("too long") << R"({"properties": {"n": 18446744073709551616}})" << "64 bits";
        QTest::newRow("lone comma") << "{,}" << "not valid";
        QTest::newRow("deep") << QString(100'000, '[') << "limit of 32";
        QTest::newRow("base64") << R"({"body": "!!", "bodyType": "bytes"})" << "base64";
        QTest::newRow("range") << R"({"properties": {"n": 300}, "propertyTypes": {"n": "byte"}})" << "-128 to 127";
        QTest::newRow("priority") << R"({"priority": 12})" << "12";
    }

    void aBadLineStopsTheSendAndIsNamed() {
        const QFETCH(QString, line);
        const QFETCH(QString, cause);
        const std::string good = R"({"body": "good"})"s + "\n";
        VERIFY_REFUSED(orchard({"send", a_, "--json"}, good + line.toStdString() + "\n" + good), 1, "line 2",
                       cause.toStdString(), "(1 sent)");
        VERIFY_PRINTS(drain(a_), "good\n");
    }

    void aFullQueueFailsTheSend() {
        VERIFY_REFUSED(orchard({"send", "queue:///SMALL", "1", "2", "3"}), 1, "2053", "MQRC_Q_FULL", "(2 sent)");
        VERIFY_REFUSED(orchard({"send", "queue:///SMALL?putAsyncAllowed=1", "--non-persistent", "4"}), 1, "2053");
    }

    void waitingLinesShareAConfirmation() {
        Proxy proxy{broker_.port()};
        proxy.startRecording();
        VERIFY_EXIT(run(commandThrough(proxy, {"send", a_}), numbered(1, 450)), 0);
        QCOMPARE_LT(std::ranges::count(proxy.recording(), false, &Proxy::Packet::fromClient), 60);
        VERIFY_PRINTS(drain(a_), numbered(1, 450));
    }

    void wholeLinesDoNotWaitForAnUnfinishedOne() {
        Process sender{broker_.client({"send", a_})};
        sender.write("1\r\n2\r\n");
        VERIFY_PRINTS(orchard({"receive", a_, "--count", "2"}), "1\n2\n");
        sender.write("3\n4\r");
        VERIFY_PRINTS(orchard({"receive", a_, "--count", "2"}), "3\n4\n");
        sender.write("\n5\n6");
        VERIFY_PRINTS(orchard({"receive", a_, "--count", "1"}), "5\n");
        sender.closeInput();
        VERIFY_EXIT(sender.wait(), 0);
        VERIFY_PRINTS(drain(a_), "6\n");
    }

    void groupsKeepTheirPlaceAmongNonPersistentLines() {
        std::string lines;
        for (int first = 1; first < 60; first += 6) {
            lines += numberedJson(first, first + 2) +
                     numbered(first + 3, first + 5, "{\"persistent\": false, \"body\": \"", "\"}");
        }
        VERIFY_EXIT(orchard({"send", a_ + "?putAsyncAllowed=1", "--json"}, lines), 0);
        VERIFY_PRINTS(drain(a_), numbered(1, 60));
    }

    void aQueueThatFillsInMidGroupTakesAllThatFit() {
        broker_.runMqsc("DEFINE QLOCAL(MEDIUM) MAXDEPTH(137)");
        const Outcome outcome = orchard({"send", "queue:///MEDIUM", "--json"},
                                        numberedJson(1, 120) + "# skipped\n" + numberedJson(121, 250));
        VERIFY_REFUSED(outcome, 1, "line 139:", "MQRC_Q_FULL", "(137 sent)");
        VERIFY_PRINTS(drain("queue:///MEDIUM"), numbered(1, 137));
        VERIFY_EXIT(orchard({"send", b_, "--json", "--file", unsentFile(outcome)}), 0);
        VERIFY_PRINTS(drain(b_), numbered(138, 250));
    }

    void aBadLineInMidGroupStopsAllThatFollow_data() {
        QTest::addColumn<QByteArray>("line");
        QTest::newRow("refused by the command") << QByteArray{"\xFF"};
        QTest::newRow("refused by the queue manager") << QByteArray(5000, 'x');
    }

    void aBadLineInMidGroupStopsAllThatFollow() {
        const QFETCH(QByteArray, line);
        broker_.runMqsc("DEFINE QLOCAL(SHORT) MAXMSGL(4000) REPLACE");
        VERIFY_REFUSED(
            orchard({"send", "queue:///SHORT"}, numbered(1, 41) + line.toStdString() + "\n" + numbered(43, 80)), 1,
            "line 42:", "(41 sent)");
        VERIFY_PRINTS(drain("queue:///SHORT"), numbered(1, 41));
    }

    void aGroupWhoseAnswerIsLostIsNamedAndNotRepeated() {
        Proxy proxy{broker_.port()};
        Process sender{commandThrough(proxy, {"send", a_})};
        sender.write(numbered(1, 2));
        // The answer to a commit leaves before the next client has connected.
        VERIFY_PRINTS(orchard({"receive", a_, "--count", "2"}), numbered(1, 2));
        VERIFY_PRINTS(drain(a_), "");
        proxy.stall(Proxy::Way::ToClient);
        sender.write(numbered(3, 6));
        VERIFY_PRINTS(orchard({"receive", a_, "--count", "4"}), numbered(3, 6));
        proxy.cut();
        VERIFY_REFUSED(sender.wait(), 1, "line 3:", "the next 3 may have arrived", "(2 sent)");
        VERIFY_PRINTS(drain(a_), "");
    }

    void receiveTakesNoMoreThanItsCount() {
        VERIFY_EXIT(orchard({"send", a_, "1", "2", "3"}), 0);
        VERIFY_PRINTS(orchard({"receive", a_ + "?readAheadAllowed=1", "--count", "2"}), "1\n2\n");
        const Outcome rest = drain(a_, {"--count", "2", "--json"});
        VERIFY_EXIT(rest, 3);
        VERIFY_CONTAINS(rest.out, R"("body":"3")");
        VERIFY_CONTAINS(rest.out, R"("redelivered":false)");
    }

    void aMessageThatCannotBeWrittenIsNotAcknowledged() {
        VERIFY_EXIT(orchard({"send", a_, "precious"}), 0);
        Command command = broker_.client({"receive", a_, "--wait", "0"});
        command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(exec "$@" >/dev/full)", "sh"});
        VERIFY_EXIT(run(command), 1);
        VERIFY_PRINTS(drain(a_), "precious\n");
    }

    void whatAPipesReaderLeavesStaysOnTheQueue_data() {
        QTest::addColumn<QString>("reader");
        QTest::addColumn<QString>("taken");
        QTest::addColumn<int>("firstLeft");
        QTest::newRow("three lines") << "head -3" << "1\n2\n3\n" << 4;
        QTest::newRow("part of a line") << "dd bs=1 count=3 status=none" << "1\n2" << 2;
        QTest::newRow("nothing") << "true" << "" << 1;
    }

    void whatAPipesReaderLeavesStaysOnTheQueue() {
        const QFETCH(QString, reader);
        const QFETCH(QString, taken);
        const QFETCH(int, firstLeft);
        VERIFY_EXIT(orchard({"send", a_}, numbered(1, 50)), 0);
        Command pipeline = broker_.client({"receive", a_});
        pipeline.arguments.insert(pipeline.arguments.begin(), {"sh", "-c", R"("$@" | )" + reader.toStdString(), "sh"});
        QCOMPARE(run(pipeline).out, taken.toStdString());
        VERIFY_PRINTS(drain(a_), numbered(firstLeft, 50));
    }

    void nothingIsTakenForAReaderWhoHasLeft() {
        VERIFY_EXIT(orchard({"send", a_, "1"}), 0);
        Command pipeline = broker_.client({"receive", a_});
        // The loop ends when the reader has gone.
        pipeline.arguments.insert(pipeline.arguments.begin(),
                                  {"sh", "-c", R"({ (while echo; do :; done); "$@"; } | true)", "sh"});
        VERIFY_CONTAINS(run(pipeline).err, "listening");
        VERIFY_CONTAINS(drain(a_, {"--json"}).out, R"("redelivered":false)");
    }

    void aSendCanInsistOnConfirmations() {
        broker_.runMqsc("DEFINE QLOCAL(HASTY) MAXDEPTH(37) DEFPRESP(ASYNC)");
        const Outcome outcome =
            orchard({"send", "queue:///HASTY?putAsyncAllowed=0", "--json", "--non-persistent"}, numberedJson(1, 200));
        VERIFY_REFUSED(outcome, 1, "line 38:", "(37 sent)");
        VERIFY_EXIT(orchard({"send", b_, "--json", "--file", unsentFile(outcome)}), 0);
        VERIFY_PRINTS(drain(b_), numbered(38, 200));
    }

    void anUnfinishedLineIsNotSaved() {
        Process sender{command({"send", "queue:///SMALL", "--json"})};
        sender.write(numberedJson(1, 4) + R"({"body": "5)");
        QVERIFY(sender.waitForErr("MQRC_Q_FULL"));
        VERIFY_EXIT(orchard({"send", b_, "--json", "--file", unsentFile(sender.wait())}), 0);
        VERIFY_PRINTS(drain(b_), numbered(3, 4));
    }

    void aSignalEndsReceiveInOrder() {
        Process receiver{broker_.client({"receive", a_})};
        VERIFY_LISTENING(receiver);
        VERIFY_EXIT(orchard({"send", a_, "x"}), 0);
        QVERIFY(receiver.waitForLines(1));
        VERIFY_PRINTS(receiver.stop(SIGINT), "x\n");
        VERIFY_PRINTS(drain(a_), "");
    }

    void subscriptionsAreRetainedSharedOrKeptOnAQueue() {
        VERIFY_EXIT(orchard({"send", "topic://news/a", "old", "latest", "--retain"}), 0);
        VERIFY_PRINTS(orchard({"receive", "topic://news/#", "--count", "1"}), "latest\n");

        VERIFY_PRINTS(drain("topic://kept", {"--durable", "onB", "--queue", "B"}), "");
        VERIFY_EXIT(orchard({"send", "topic://kept", "k"}), 0);
        VERIFY_PRINTS(drain(b_), "k\n");

        Process one{broker_.client({"receive", "topic://jobs", "--shared", "pool", "--count", "1"})};
        Process two{broker_.client({"receive", "topic://jobs", "--shared", "pool", "--count", "1"})};
        VERIFY_LISTENING(one);
        VERIFY_LISTENING(two);
        VERIFY_EXIT(orchard({"send", "topic://jobs", "1", "2"}), 0);
        const std::string both = one.wait().out + two.wait().out;
        QVERIFY2(both == "1\n2\n" || both == "2\n1\n", both.c_str());
    }

    void browseShowsDescriptorsAndTakesNothing() {
        VERIFY_EXIT(orchard({"send", a_, "bell\a", "two"}), 0);
        const Outcome listing = orchard({"browse", "A"});
        VERIFY_CONTAINS(listing.out, "MsgId");
        VERIFY_CONTAINS(listing.out, R"("bell\u0007")");
        QVERIFY(listing.out.ends_with("\n2 messages\n"));
        QCOMPARE(parseLine(orchard({"browse", a_, "--json"}).lines().at(1)).value("descriptor")["Persistence"].toInt(),
                 1);
        VERIFY_PRINTS(drain(a_), "bell\a\ntwo\n");
    }

    void moveKeepsMessagesUnchanged() {
        VERIFY_EXIT(orchard({"send", a_, "--json", R"({"body": "1", "properties": {"who": "o\u0027clock"}})",
                             R"({"body": "2", "correlationId": "ID:0a0b"})", R"({"body": "3"})"}),
                    0);
        const std::string before = orchard({"browse", "A", "--json"}).out;
        VERIFY_PRINTS(orchard({"move", "A", "B", "--selector", "who = 'o''clock'"}), "moved 1\n");
        VERIFY_PRINTS(orchard({"move", a_, b_, "--correl-id", "0A0b"}), "moved 1\n");
        VERIFY_PRINTS(orchard({"move", "A", "B"}), "moved 1\n");
        VERIFY_PRINTS(orchard({"browse", "B", "--json"}), before);
        VERIFY_PRINTS(drain(a_), "");
    }

    void aMoveOfManyTurnsAnswersAtItsEnd() {
        std::string lines;
        for (int number = 0; number < 4000; ++number) {
            lines += std::to_string(number) + '\n';
        }
        VERIFY_EXIT(orchard({"send", a_, "--non-persistent"}, lines), 0);
        VERIFY_PRINTS(orchard({"move", "A", "B"}), "moved 4000\n");
        VERIFY_PRINTS(drain(b_), lines);
    }

    void aMoveThatDoesNotFitMovesNothing() {
        VERIFY_EXIT(orchard({"send", a_, "1", "2", "3"}), 0);
        VERIFY_REFUSED(orchard({"move", "A", "SMALL"}), 1, "2053", "MQRC_Q_FULL");
        VERIFY_REFUSED(orchard({"move", "A", "ABSENT"}), 1, "2085", "ABSENT");
        VERIFY_PRINTS(drain("queue:///SMALL"), "");
        VERIFY_PRINTS(drain(a_), "1\n2\n3\n");
    }

    void theBrokerIsFoundThroughMqServerOrADirectory() {
        Command ping = orchardCommand({"ping"});
        ping.environment["MQSERVER"] = "SYSTEM.DEF.SVRCONN/TCP/" + broker_.server();
        VERIFY_EXIT(run(ping), 0);
        ping.environment["MQSERVER"] = broker_.server();
        VERIFY_REFUSED(run(ping), 1, "MQSERVER", "CHANNEL/TCP/host(port)");

        const std::string directory =
            folder_.write("d.json", R"({"in": {"type": "Q", "QUEUE": "A"}, "cf": {"type": "CF", "PORT": )" +
                                        std::to_string(broker_.port()) + "}}");
        VERIFY_EXIT(runOrchard({"send", "in", "x", "--directory", directory, "--factory", "cf"}), 0);
        VERIFY_PRINTS(drain(a_), "x\n");
    }

    void eachFurtherDirectoryIsAnOverlay() {
        const std::string base =
            folder_.write("base.json", "{\"in\": {\"type\": \"Q\", \"QUEUE\": \"LIVE\"}, \"cf\": {\"type\": \"CF\"}}");
        const std::string site = folder_.write(
            "site.json", "{\"in\": {\"QUEUE\": \"SITE\"}, \"cf\": {\"PORT\": " + std::to_string(broker_.port()) + "}}");
        const std::string own = folder_.write("own.json", "{\"in\": {\"QUEUE\": \"A\"}}");
        VERIFY_EXIT(runOrchard({"send", "--factory", "cf", "--directory", base, "--directory", site, "--directory", own,
                                "in", "x"}),
                    0);
        VERIFY_PRINTS(drain(a_), "x\n");
        VERIFY_CONTAINS(runOrchard({"directory", "show", base, own, site}).out, "SITE");
    }

    void pingWaitsForABrokerThatIsStarting() {
        broker_.kill();
        VERIFY_REFUSED(orchard({"ping"}), 1, "2538");
        Process waiting{broker_.client({"ping", "--wait", "60"})};
        broker_.restart();
        VERIFY_EXIT(waiting.wait(), 0);
    }

    void badUsageExitsWithTwo() {
        VERIFY_REFUSED(orchard({"sned"}), 2, "use send");
        VERIFY_REFUSED(orchard({"send"}), 2, "DEST");
        VERIFY_REFUSED(orchard({"send", "A", "x"}), 2, "queue:///");
        VERIFY_REFUSED(orchard({"send", a_, "x", "--retain"}), 2, "topic");
        VERIFY_REFUSED(orchard({"send", a_, "x", "--prnt-ids"}), 2, "--prnt-ids");
        VERIFY_REFUSED(orchard({"send", a_, "x", "--property", "n:int=1.5"}), 2, "whole number");
        VERIFY_REFUSED(orchard({"receive", a_, "--count", "-1"}), 2, "--count");
        VERIFY_REFUSED(orchard({"receive", a_, "--durable", "d"}), 2, "topic");
        VERIFY_REFUSED(orchard({"move", "A", "B", "--correl-id", "xyz"}), 2, "hex");
        VERIFY_REFUSED(orchard({"bench", "w9"}), 2, "w1-2k");
        VERIFY_PRINTS(drain(a_), "");
    }
};

QTEST_GUILESS_MAIN(MessagesTest)
#include "messages_test.moc"
