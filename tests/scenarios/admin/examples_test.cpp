// The worked examples by which MQ's publish/subscribe is usually taught, with their well-known results.

#include <support/desk.hpp>

using namespace orchard::test;

class ExamplesTest : public QObject {
    Q_OBJECT

private slots:
    void wildcardTable() {
        const Desk desk;
        desk.mqsc(R"(define ql(Q.SALES.MLW)
define ql(Q.SALES.SLW)
define ql(Q.SALES.USA.MLW)
define sub(SALES.MLW) dest(Q.SALES.MLW) destclas(provided) +
topicstr('sales/#')
define sub(SALES.USA.MLW) dest(Q.SALES.USA.MLW) destclas(provided) +
topicstr('sales/usa/#')
define sub(SALES.SLW) dest(Q.SALES.SLW) destclas(provided) +
topicstr('sales/+'))");
        for (const auto& [topic, depths] : {std::pair{"sales", "1 0 0"},
                                            {"sales/canada", "2 1 0"},
                                            {"sales/usa", "3 2 1"},
                                            {"sales/usa/alaska", "4 2 2"},
                                            {"sales/usa/texas", "5 2 3"}}) {
            desk.publish(topic, "x");
            QCOMPARE(desk.depths("Q.SALES.*"), depths);
        }
        desk.mqsc("DIS TPSTATUS('#') TYPE(SUB) ALL\nDIS TPSTATUS('#') TYPE(TOPIC) ALL");
        const Outcome refused = desk.attempt(
            {"mqsc"},
            "define sub(S3) dest(Q.SALES.MLW) destclas(provided) topicstr('$SYS/MQ/INFO/QMGR/QMPS/Monitor/#')");
        VERIFY_CONTAINS(refused.out, "AMQ8101E: Error (A26) has occurred");
    }

    void threeSelectorSubscriptions() {
        const Desk desk;
        desk.mqsc(R"(define ql(QSALES)
define ql(QSALES.RED)
define ql(QSALES.BLUE)
define sub(SALES) topicstr('sales') dest(QSALES)
define sub(SALES.RED)+
 topicstr('sales') dest(QSALES.RED)+
 SELECTOR('color=''red''')
define sub(SALES.BLUE) topicstr('sales') dest(QSALES.BLUE) SELECTOR ('color=''blue'''))");
        VERIFY_CONTAINS(desk.mqsc("display sub(SALES.RED) selector"), "SELECTOR(color='red')");
        QCOMPARE(desk.shown("display sub(SALES*) seltype", "SELTYPE"), "NONE STANDARD STANDARD");
        const std::string depths = "dis ql(QSALES)\ndis ql(QSALES.RED)\ndis ql(QSALES.BLUE)";
        desk.publish("sales", "no color");
        QCOMPARE(desk.shown(depths, "CURDEPTH"), "1 0 0");
        desk.orchard({"send", "topic://sales", "red", "--property", "color=red"});
        QCOMPARE(desk.shown(depths, "CURDEPTH"), "2 1 0");
    }

    void asParentUnderPriceFruit() {
        const Desk desk;
        desk.mqsc("DEFINE TOPIC(FRUIT) +\nTOPICSTR('Price/Fruit') DURSUB(NO)");
        QCOMPARE(desk.shown("DISPLAY TOPIC(FRUIT)", "TYPE TOPICSTR DURSUB PUB DEFPRTY PMSGDLV PROXYSUB WILDCARD"),
                 "LOCAL Price/Fruit NO ASPARENT ASPARENT ASPARENT FIRSTUSE PASSTHRU");
        QCOMPARE(desk.shown("DIS TPSTATUS('Price/Fruit')",
                            "ADMIN MDURMDL MNDURMDL DEFPRTY DEFPRESP DURSUB PUB SUB "
                            "PMSGDLV NPMSGDLV RETAINED PUBCOUNT SUBCOUNT PUBSCOPE SUBSCOPE"),
                 "FRUIT SYSTEM.DURABLE.MODEL.QUEUE SYSTEM.NDURABLE.MODEL.QUEUE 0 SYNC NO ENABLED ENABLED "
                 "ALLDUR ALLAVAIL NO 0 0 ALL ALL");
        desk.publish("Price/Fruit/Apples", "x");
        desk.publish("Price/Fruit/Oranges", "x");
        QCOMPARE(desk.shown("DIS TPSTATUS('Price/#')", "TOPICSTR DURSUB"),
                 "Price YES Price/Fruit NO Price/Fruit/Apples NO Price/Fruit/Oranges NO");
        VERIFY_CONTAINS(desk.attempt({"receive", "topic://Price/Fruit/Apples", "--durable", "D", "--wait", "0"}).err,
                        "2436");
        desk.mqsc("ALTER TOPIC(FRUIT) PUB(DISABLED) SUB(DISABLED)");
        VERIFY_CONTAINS(desk.attempt({"send", "topic://Price/Fruit/Apples", "x"}).err, "2051");
        VERIFY_CONTAINS(desk.attempt({"receive", "topic://Price/Fruit/Apples", "--wait", "0"}).err, "2503");
    }

    void publishersAndSubscribersOfFruit() {
        const Desk desk;
        Process subscriber = desk.listen({"topic://Price/Fruit/+", "--durable", "Fruit Prices"});
        Process oranges{desk.broker.client({"send", "topic://Price/Fruit/Oranges"})};
        Process apples{desk.broker.client({"send", "topic://Price/Fruit/Apples"})};
        oranges.write("1\n2\n3\n");
        apples.write("1\n");
        QVERIFY(subscriber.waitForLines(4));
        QCOMPARE(desk.shown("DIS TPSTATUS('Price/Fruit/+') TYPE(PUB) all", "TOPICSTR NUMPUBS"),
                 "Price/Fruit/Apples 1 Price/Fruit/Oranges 3");
        QCOMPARE(desk.shown("DIS TPSTATUS('Price/Fruit/+') TYPE(SUB) ALL", "TOPICSTR SUBTYPE NUMMSGS"),
                 "Price/Fruit/Apples API 4 Price/Fruit/Oranges API 4");

        const std::string publisher = desk.shown("DIS TPSTATUS('Price/Fruit/Oranges') TYPE(PUB)", "ACTCONN").substr(32);
        QCOMPARE(desk.shown("DISPLAY CONN(" + publisher + ") TYPE(ALL)", "PID TOPICSTR"),
                 std::to_string(oranges.pid()) + " Price/Fruit/Oranges");
        const std::string connection = desk.shown("DISPLAY SBSTATUS(*) ACTCONN", "ACTCONN").substr(32);
        const std::string queue = desk.shown("DISPLAY SUB('JMS:*') DEST", "DEST");
        QCOMPARE(desk.shown("DISPLAY CONN(" + connection + ") TYPE(HANDLE)", "OBJTYPE TOPICSTR DEST"),
                 "TOPIC Price/Fruit/+ " + queue + " QUEUE Price/Fruit/+ " + queue);
        QCOMPARE(desk.shown("DISPLAY CONN(" + publisher + ") TYPE(HANDLE)", "HSTATE ASTATE READA"), "INACTIVE NONE NO");
        const Process streaming = desk.listen({"topic://idle"});
        QVERIFY(waitUntil([&] {
            return desk.shown("DISPLAY CONN(*) TYPE(HANDLE) ALL WHERE(READA EQ YES)", "TOPICSTR HSTATE")
                       .find("idle ACTIVE") != std::string::npos;
        }));
        desk.mqsc("STOP CONN(" + connection + ")");
        QCOMPARE(subscriber.wait().exitCode, 1);
    }

    void anAliasTurnsAPutterIntoAPublisher() {
        const Desk desk;
        desk.mqsc(R"(DEFINE TOPIC(APPLES) TOPICSTR('Price/Fruit/Apples')
DEFINE QALIAS(PRICES) TARGTYPE(TOPIC) TARGET(APPLES)
DEFINE QLOCAL(Q1)
DEFINE SUB(APPLES.TO.Q1) TOPICSTR('Price/Fruit/Apples') DEST(Q1))");
        desk.orchard({"send", "queue:///PRICES", "1.25"});
        QCOMPARE(desk.orchard({"receive", "queue:///Q1", "--count", "1"}), "1.25\n");
        QCOMPARE(desk.shown("DISPLAY SUB(APPLES.TO.Q1)", "SUBTYPE"), "ADMIN");
    }

    void aTopicObjectAnchorsAnApplication() {
        const Desk desk;
        const TemporaryFolder folder;
        const std::string directory =
            folder.write("directory.json", R"({"F": {"type": "CF", "BROKERPUBQ": "FRUIT.ANCHOR"}})");
        desk.mqsc("DEFINE TOPIC(FRUIT.ANCHOR) TOPICSTR('Price/Fruit')");
        Process subscriber = desk.listen({"topic://Price/Fruit/Apples", "--count", "1"});
        desk.orchard({"send", "topic://Apples", "1.25", "--directory", directory, "--factory", "F"});
        QCOMPARE(subscriber.wait().out, "1.25\n");
    }

    void aNonDurableSubscriptionIsNewEachTime() {
        const Desk desk;
        std::vector<std::string> identities;
        for (const std::size_t count : {3U, 1U}) {
            Process subscriber = desk.listen({"topic://sales"});
            desk.orchard({"send", "topic://sales"}, count == 3 ? "1\n2\n3\n" : "4\n");
            QVERIFY(subscriber.waitForLines(count));
            const std::string status = "display tpstatus('sales') type(sub)";
            QCOMPARE(desk.shown(status, "DURABLE SUBTYPE NUMMSGS"), "NO API " + std::to_string(count));
            const std::string id = desk.shown(status, "SUBID");
            const std::string display = "display sub SUBID(" + id + ")";
            QCOMPARE(desk.shown(display, "DESTCLAS DESTQMGR VARUSER DISTYPE"), "MANAGED QMPS FIXED RESOLVED");
            const std::string queue = desk.shown(display + " dest", "DEST");
            QVERIFY(queue.starts_with("SYSTEM.MANAGED.NDURABLE."));
            QCOMPARE(desk.shown("display ql(" + queue + ") deftype descr", "DEFTYPE"), "TEMPDYN");
            identities.insert(identities.end(), {id, queue});
            QCOMPARE(subscriber.stop().exitCode, 0);
        }
        QVERIFY(identities[0] != identities[2] && identities[1] != identities[3]);
    }

    void managedDurableSubscriptions() {
        Desk desk;
        VERIFY_CONTAINS(desk.mqsc(R"(define topic(SALES) topicstr('sales')
define topic(SALESUSA) topicstr('sales/usa')
define sub('SUBM1') topicobj(SALES) destclas(MANAGED)
define sub('SUBM2') topicobj(SALES) destclas(MANAGED)
define sub('SUBM3') topicstr('sales/mexico') destclas(MANAGED)
define sub('SUBM4') topicstr('sales/usa') destclas(MANAGED))"),
                        "AMQ8094I");
        QCOMPARE(desk.shown("display SUB('SUBM2')", "TOPICSTR TOPICOBJ DESTQMGR SELTYPE DURABLE EXPIRY PSPROP PUBPRTY "
                                                    "REQONLY SUBSCOPE SUBLEVEL SUBTYPE VARUSER WSCHEMA"),
                 "sales SALES QMPS NONE YES UNLIMITED MSGPROP ASPUB NO ALL 1 ADMIN ANY TOPIC");
        {
            const Process comparison = desk.listen({"topic://sales"});
            QCOMPARE(desk.shown("display tpstatus('sales/#')", "TOPICSTR SUBCOUNT"),
                     "sales 3 sales/mexico 1 sales/usa 1");
        }
        desk.publish("sales", "TEST-PUB-MSG");
        desk.broker.restart();
        QCOMPARE(desk.depths("SYSTEM.MANAGED.*"), "1 1 0 0");
        const std::string queue = desk.shown("display sub(SUBM2) dest", "DEST");
        QVERIFY(queue.starts_with("SYSTEM.MANAGED.DURABLE."));
        QCOMPARE(desk.shown("display ql(" + queue + ") deftype descr", "DEFTYPE DESCR"),
                 "PERMDYN " + desk.shown("display qmodel(SYSTEM.DURABLE.MODEL.QUEUE)", "DESCR"));
        QCOMPARE(desk.shown("display sub(*) where(dest eq '" + queue + "')", "SUB"), "SUBM2");
        QCOMPARE(desk.shown("display sub(SUB*) where(topicstr eq 'sales')", "SUB"), "SUBM1 SUBM2");
    }

    void theSubp2TypoIsMendedAndItsMessageMoved() {
        const Desk desk;
        desk.mqsc(R"(define topic(SALES) topicstr('sales')
define ql(QSUBP1)
define ql(QSUBP2)
define sub(SUBP1) topicobj(SALES) dest(QSUBP1)
define sub(SUBP2) topicobj(SALES) dest(QSUBP1))");
        desk.publish("sales", "TEST-PUB-MSG");
        QCOMPARE(desk.depths("QSUBP*"), "2 0");
        QCOMPARE(desk.shown("display sub(*) where(dest eq 'QSUBP1')", "SUB"), "SUBP1 SUBP2");
        QCOMPARE(desk.shown("display sub(SUBP*) destcorl subid", "DESTCORL"),
                 desk.shown("display sub(SUBP*)", "SUBID"));
        const std::vector<std::string> before = splitLines(desk.orchard({"browse", "QSUBP1", "--json"}));
        QCOMPARE(parseLine(before.at(0))["body"], parseLine(before.at(1))["body"]);
        QVERIFY(parseLine(before.at(0))["messageId"] != parseLine(before.at(1))["messageId"]);

        desk.mqsc("ALTER SUB(SUBP2) DEST(QSUBP2)");
        const std::string correlId = desk.shown("display sub(SUBP2) destcorl", "DESTCORL");
        desk.orchard({"move", "QSUBP1", "QSUBP2", "--correl-id", correlId});
        QCOMPARE(desk.depths("QSUBP*"), "1 1");
        const QJsonObject moved = parseLine(desk.orchard({"browse", "QSUBP2", "--json"}));
        QCOMPARE(moved["descriptor"]["CorrelId"].toString().toUpper().toStdString(), correlId);
        desk.publish("sales", "next");
        QCOMPARE(desk.depths("QSUBP*"), "2 2");
    }

    void duplicationThroughAnAlias() {
        const Desk desk;
        desk.mqsc(R"(define qlocal(DESTINATION)
define qlocal(Q1)
define qlocal(Q2)
delete qlocal(DESTINATION)
define qalias(DESTINATION) target(T1) targtype(topic)
define topic(T1) topicstr('TOPIC1')
define sub(SUB1) topicstr('TOPIC1') dest(Q1)
define sub(SUB2) topicstr('TOPIC1') dest(Q2))");
        desk.orchard({"send", "queue:///DESTINATION", "put"});
        desk.publish("TOPIC1", "published");
        for (const char* queue : {"queue:///Q1", "queue:///Q2"}) {
            QCOMPARE(desk.orchard({"receive", queue, "--count", "2"}), "put\npublished\n");
        }
        QCOMPARE(desk.depths("Q*"), "0 0");
    }

    void sub10PausesAndResumesOnQ3() {
        const Desk desk;
        desk.mqsc("define qlocal(Q3)");
        const auto subscribe = [&](const char* count) {
            return desk.listen({"topic://sales/canada", "--durable", "SUB10", "--queue", "Q3", "--count", count});
        };
        Process first = subscribe("1");
        desk.publish("sales/canada", "test-sales-canada-1");
        QCOMPARE(first.wait().out, "test-sales-canada-1\n");
        desk.publish("sales/canada", "test-sales-canada-2");
        QCOMPARE(desk.depths("Q3"), "1");
        Process second = subscribe("2");
        QVERIFY(second.waitForLines(1));
        desk.publish("sales/canada", "test-sales-canada-3");
        QCOMPARE(second.wait().out, "test-sales-canada-2\ntest-sales-canada-3\n");

        desk.orchard({"receive", "topic://sales/mexico", "--durable", "SUB11", "--wait", "0"});
        QCOMPARE(desk.shown("display sub(*) subtype(api) all", "TOPICSTR DESTCLAS DURABLE"),
                 "sales/canada PROVIDED YES sales/mexico MANAGED YES");
        QCOMPARE(desk.shown("display sub(*) where(dest eq 'Q3')", "SUB"), "JMS:QMPS:orchard:SUB10");
    }

    void aRetainedPublicationStaysUntilItIsCleared() {
        Desk desk;
        desk.publish("sports", "not retained");
        desk.orchard({"send", "topic://sales/canada", "--retain", "An older one", "This is a retained pub"});
        desk.broker.restart();
        const Arguments subscribe{"receive", "topic://sales/canada", "--wait", "0.2"};
        QCOMPARE(desk.orchard({"receive", "topic://sales/canada", "--count", "1"}), "This is a retained pub\n");
        const std::string retained = "DISPLAY TPSTATUS('#') TYPE(TOPIC) WHERE(RETAINED EQ YES)";
        VERIFY_CONTAINS(desk.mqsc(retained), "AMQ8754I: Display topic status details.\n"
                                             "   TOPICSTR(sales/canada)                  RETAINED(YES)\nOne MQSC");
        QCOMPARE(desk.depths("SYSTEM.RETAINED.PUB.QUEUE"), "1");
        const std::string stored = desk.orchard({"browse", "SYSTEM.RETAINED.PUB.QUEUE", "--json"});
        VERIFY_CONTAINS(stored, "This is a retained pub");
        VERIFY_CONTAINS(stored, "sales/canada");

        desk.mqsc("CLEAR TOPICSTR('sales/canada') CLRTYPE(RETAINED)");
        QCOMPARE(desk.attempt({"mqsc"}, retained).exitCode, 10);
        QCOMPARE(desk.depths("SYSTEM.RETAINED.PUB.QUEUE"), "0");
        QCOMPARE(desk.orchard(subscribe), "");
    }

    void aRefusedPublicationNamesTheFullSubscription() {
        const Desk desk;
        desk.mqsc("define ql(AUDIT) maxdepth(2)\ndefine sub('Audit trail') topicstr('sales') dest(AUDIT)");
        desk.orchard({"send", "topic://sales", "1", "2"});
        const std::string error = desk.attempt({"send", "topic://sales", "3"}).err;
        for (const char* words : {"2502", "'Audit trail'", "CURDEPTH(2) and MAXDEPTH(2)"}) {
            VERIFY_CONTAINS(error, words);
        }
        desk.mqsc("alter sub('Audit trail') fullact(dropold)");
        desk.publish("sales", "4");
        QCOMPARE(desk.orchard({"receive", "queue:///AUDIT", "--count", "2"}), "2\n4\n");
        desk.mqsc("alter sub('Audit trail') idletime(1)");
        QVERIFY(waitUntil([&] { return desk.shown("display pubsub", "IDLERMVD") == "1"; }));
    }
};

QTEST_APPLESS_MAIN(ExamplesTest)
#include "examples_test.moc"
