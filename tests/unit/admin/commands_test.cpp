#include "manager.hpp"

#include <QTest>

using namespace orchard;
using test::Manager;
namespace openOption = wire::openOption;

namespace {

struct Denying final : core::Authority {
    bool allows(const core::Principal&, core::Right right, core::ObjectKind, std::string_view name) const override {
        return right == core::Right::Display && name == "OPEN";
    }
};

} // namespace

class CommandsTest : public QObject {
    Q_OBJECT

private slots:
    void keepsEveryTypeOfObject_data() {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("needed");
        QTest::addColumn<QString>("attribute");
        QTest::addColumn<QString>("value");
        const auto row = [](const char* type, const char* needed, const char* attribute, const char* value) {
            QTest::newRow(type) << type << needed << attribute << value;
        };
        row("QLOCAL", "", "MAXDEPTH", "7");
        row("QMODEL", "", "DEFTYPE", "PERMDYN");
        row("QALIAS", "", "TARGET", "OTHER");
        row("TOPIC", "TOPICSTR(t)", "PUB", "DISABLED");
        row("SUB", "TOPICSTR(t) DESTCLAS(MANAGED)", "USERDATA", "DATA");
        row("CHANNEL", "CHLTYPE(SVRCONN)", "SHARECNV", "1");
        row("LISTENER", "TRPTYPE(TCP)", "PORT", "1415");
        row("NAMELIST", "", "NAMES", "A,B");
        row("COMMINFO", "", "MSGHIST", "7");
        row("SERVICE", "", "STARTCMD", "/BIN/FALSE");
        row("PROCESS", "", "APPLICID", "X");
    }
    void keepsEveryTypeOfObject() {
        QFETCH(QString, type);
        QFETCH(QString, needed);
        QFETCH(QString, attribute);
        QFETCH(QString, value);
        const std::string object = type.toStdString() + "(X) ";
        const std::string define = "DEFINE " + object + needed.toStdString();
        Manager m;
        const auto shown = [&] { return m.column("DISPLAY " + object, attribute.toStdString()); };
        QVERIFY(!m.run("ALTER " + object).succeeded());
        m.script(define);
        const std::string initial = shown();
        VERIFY_HAS(m.run(define).text(), "AMQ8150E");
        m.script("ALTER " + object + (attribute + '(' + value + ')').toStdString());
        QCOMPARE(m.administrator().runScript({"admin"}, define, admin::OnExisting::Skip).exitCode, 0);
        m.restart();
        QCOMPARE(shown(), value.toStdString());
        m.script(define + " REPLACE");
        QCOMPARE(shown(), initial);
        m.script("DELETE " + object);
        m.restart();
        QVERIFY(!m.run("DISPLAY " + object).succeeded());
        QVERIFY(!m.run("DELETE " + object).succeeded());
        QVERIFY(m.run("DELETE " + object + "IGNSTATE(YES)").succeeded());
    }

    void definesFromLikeOrTheCurrentDefaults() {
        Manager m;
        m.script("ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(11)\nDEF QL(A) DEFPRTY(4)\nALTER QL(A) MAXDEPTH(12)\n"
                 "DEF QL(B) LIKE(A) DEFPRTY(5)\nDEF QL(C)\nDELETE QL(SYSTEM.DEFAULT.LOCAL.QUEUE)\nDEF QL(D)\n"
                 "ALTER SUB(SYSTEM.DEFAULT.SUB) PUBPRTY(3)\nDEF SUB(S1) TOPICSTR(t) DESTCLAS(MANAGED)\nDEF SUB(S2) "
                 "LIKE(S1)");
        QCOMPARE(m.column("DIS QL(*) DEFPRTY MAXDEPTH WHERE(QUEUE LT E)", "MAXDEPTH"), "12 12 11 5000");
        QCOMPARE(m.column("DIS QL(B)", "DEFPRTY"), "5");
        QCOMPARE(m.column("DIS SUB(S2)", "PUBPRTY"), "3");
        QCOMPARE(m.column("DIS SUB(S2)", "DESTCORL"), m.column("DIS SUB(S2)", "SUBID"));
        QVERIFY(m.column("DIS SUB(S2)", "DEST") != m.column("DIS SUB(S1)", "DEST"));
        VERIFY_HAS(m.run("DEF QL(E) LIKE(NONE)").text(), "AMQ8147E");
        VERIFY_HAS(m.run("DEF QA(A) REPLACE").text(), "AMQ8151E");
    }

    void guardsMessages() {
        Manager m;
        m.script("DEF QL(Q)");
        m.put("Q", "one");
        m.script("DEF QL(Q) REPLACE");
        VERIFY_HAS(m.run("DELETE QL(Q)").text(), "AMQ8143E");
        core::Session& session = m.connect();
        core::Handle& handle = m.open(session, "Q", openOption::inputShared);
        handle.consumer->takeIntoWork(handle.consumer->next().value());
        VERIFY_HAS(m.run("DELETE QL(Q) PURGE").text(), "AMQ8148E");
        VERIFY_HAS(m.run("CLEAR QL(Q)").text(), "AMQ8148E");
        session.end(core::Ending::Orderly);
        QCOMPARE(m.depth("Q"), 1);
        m.script("CLEAR QL(Q)");
        QCOMPARE(m.depth("Q"), 0);
        m.put("Q", "two");
        m.script("DELETE QL(Q) PURGE");
    }

    void refusesToAlterWhatIsFixed() {
        Manager m;
        m.script("DEF TOPIC(T) TOPICSTR(t)\nDEF QL(Q)\nDEF SUB(S) TOPICOBJ(T) DEST(Q) SUBLEVEL(2)");
        const std::string before = m.run("DUMP QMGR").text();
        const auto reason = [&](const char* command) { return static_cast<int>(m.run(command).reason); };
        QCOMPARE(reason("ALTER TOPIC(T) TOPICSTR(u) PUB(DISABLED)"), 2510);
        QCOMPARE(reason("DEF TOPIC(U) TOPICSTR(t)"), 3300);
        QCOMPARE(reason("ALTER SUB(S) TOPICSTR(u) USERDATA(x)"), 2510);
        QCOMPARE(reason("ALTER SUB(S) SELECTOR('a=1')"), 2524);
        QCOMPARE(reason("ALTER SUB(S) SUBLEVEL(3)"), 2512);
        QCOMPARE(reason("ALTER SUB(S) DESTCLAS(MANAGED)"), 2533);
        QCOMPARE(reason("ALTER SUB(S) DEST(NONE)"), 2085);
        QCOMPARE(reason("ALTER SUB(S) REQONLY(YES)"), 2046);
        QCOMPARE(reason("DEF SUB(S2) TOPICOBJ(T) DEST(Q) SELECTOR('a =')"), 2459);
        QCOMPARE(reason("DEF SUB(S2) TOPICOBJ(T)"), 2522);
        QCOMPARE(reason("DEF SUB(S2) TOPICOBJ(T) DEST(Q) DESTQMGR(QM2)"), 2087);
        QCOMPARE(m.run("DUMP QMGR").text(), before);
    }

    void saysWhatHasNoEffect() {
        Manager m;
        QCOMPARE(m.run("DEF QL(Q) MONQ(HIGH) STATQ(ON) MAXDEPTH(1)").text(),
                 "AMQ8006I: Orchard queue created.\n"
                 "ORC0001W: MONQ, STATQ are stored and displayed, but have no effect.\n");
        QCOMPARE(m.column("DIS QL(Q)", "MONQ"), "HIGH");
        VERIFY_HAS(m.script("DEF QL(SHARED) CLUSTER(C)"), "CLUSTER is stored and displayed, but has no effect");
        VERIFY_HAS(m.script("DEF SERVICE(S) STARTCMD('/bin/false')"), "never starts a program");
        VERIFY_HAS(m.script("START SERVICE(S)"), "START SERVICE has no effect");
        VERIFY_HAS(m.script("DEF SUB(S) TOPICSTR(t) DESTCLAS(MANAGED) DEST(Q)"), "DEST has no effect");
    }

    void refusesWhatItCannotHonour() {
        Manager m;
        const std::string before = m.run("DUMP QMGR").text();
        for (const char* command : {"SET POLICY(Q) SIGNALG(SHA1)", "DEF CHL(C) CHLTYPE(MQTT) PORT(1883)",
                                    "ALTER QMGR DEADQ(D) SSLCRLNL(L)"}) {
            const admin::Reply reply = m.run(command);
            VERIFY_HAS(reply.text(), "not yet supported");
            QVERIFY(!reply.succeeded() && !reply.hasSyntaxError());
        }
        QCOMPARE(m.run("DUMP QMGR").text(), before);
    }

    void filtersDisplays() {
        Manager m;
        m.script("DEF QL(A1) MAXDEPTH(9) DESCR('red one')\nDEF QL(A2) MAXDEPTH(10) NOSHARE\nDEF QA(A3) TARGQ(A1)\n"
                 "DEF QL(B)\nDEF NL(N1) NAMES(A1 ,B)\nDEF NL(N2) NAMES(A2)");
        const auto queues = [&](const std::string& more) { return m.column("DIS Q(A*) " + more, "QUEUE"); };
        QCOMPARE(queues(""), "A1 A2 A3");
        QCOMPARE(queues("TYPE(QALIAS)"), "A3");
        for (const auto& [filter, expected] : std::map<std::string, std::string>{{"MAXDEPTH EQ 9", "A1"},
                                                                                 {"MAXDEPTH NE 9", "A2"},
                                                                                 {"MAXDEPTH LT 10", "A1"},
                                                                                 {"MAXDEPTH LE 10", "A1 A2"},
                                                                                 {"MAXDEPTH GT 9", "A2"},
                                                                                 {"MAXDEPTH GE 11", ""},
                                                                                 {"DESCR LK 'red*'", "A1"},
                                                                                 {"DESCR NL 'red*'", "A2 A3"},
                                                                                 {"DESCR NE ' '", "A1"},
                                                                                 {"SHARE EQ NOSHARE", "A2"}}) {
            QCOMPARE(queues("WHERE(" + filter + ")"), expected);
        }
        QCOMPARE(m.run("DIS Q(A*) WHERE(MAXDEPTH EQ 9)").records.at(0).fields.size(), 3U);
        QCOMPARE(m.column("DIS NL(N*) WHERE(NAMES CT B)", "NAMELIST"), "N1");
        QCOMPARE(m.column("DIS NL(N*) WHERE(NAMES EX B)", "NAMELIST"), "N2");
        QCOMPARE(m.column("DIS NL(N*) WHERE(NAMES CTG A*)", "NAMELIST"), "N1 N2");
        QCOMPARE(m.column("DIS NL(N*) WHERE(NAMES EXG A*)", "NAMELIST"), "");
        QCOMPARE(m.column("DIS NL(N1)", "NAMCOUNT"), "2");
    }

    void displaysSubscriptions() {
        Manager m;
        m.script("DEF TOPIC(T) TOPICSTR('a')\nDEF SUB(ADM) TOPICOBJ(T) TOPICSTR('b') DESTCLAS(MANAGED)");
        core::Session& session = m.connect();
        m.subscribe(session, "a/+", "Prices");
        const std::string id(
            m.subscribe(session, "a/b").subscription.subscription->definition().text(core::Attr::SUBID));
        m.publish("a/b", "x");
        QCOMPARE(m.column("DIS SUB(ADM)", "TOPICSTR"), "a/b");
        QCOMPARE(m.column("DIS SUB(ADM) TOPICSTR DISTYPE(DEFINED)", "TOPICSTR"), "b");
        QCOMPARE(m.column("DIS SUB(*) SUBTYPE(API) DURABLE(YES)", "SUB"), "Prices");
        QCOMPARE(m.column("DIS SUB(*) DURABLE(NO)", "SUBID"), id);
        QCOMPARE(m.column("DIS SBSTATUS SUBID(" + id + ")", "NUMMSGS"), "1");
        QCOMPARE(m.column("DIS SBSTATUS('Prices')", "ACTCONN"), wire::toHex(session.id().view()));
        QCOMPARE(m.column("DIS SBSTATUS(ADM)", "ACTCONN"), std::string(48, '0'));
        QCOMPARE(m.column("DIS TPSTATUS('a/#')", "SUBCOUNT"), "0 3");
        QCOMPARE(m.column("DIS TPSTATUS('a/+') TYPE(SUB) WHERE(DURABLE EQ NO)", "SUBID"), id);
        VERIFY_HAS(m.run("DIS TPSTATUS('a/*')").text(), "AMQ8472E");
        VERIFY_HAS(m.run("DELETE SUB('Prices')").text(), "AMQ8148E");
        session.end(core::Ending::Orderly);
        m.script("DELETE SUB SUBID(" + m.column("DIS SUB('Prices')", "SUBID") + ")");
        QCOMPARE(m.column("DIS SBSTATUS(*)", "SUB"), "ADM");
    }

    void displaysConnectionsAndTheirHandles() {
        Manager m;
        m.script("DEF QL(Q)");
        m.put("Q", "old");
        m.pass(7000);
        core::Session& session = m.connect("eva");
        m.connect("tom");
        wire::Descriptor descriptor;
        session.put(m.openTopic(session, "a/b"), descriptor, {}, "x");
        session.put(m.open(session, "Q", openOption::output | openOption::inputExclusive), descriptor,
                    {.options = wire::putOption::syncpoint}, "x");
        m.subscribe(session, "a/+", "S");
        const std::string id = m.column("DIS TPSTATUS('a/+') TYPE(PUB)", "ACTCONN");
        QCOMPARE(m.column("DIS TPSTATUS('a/+') TYPE(PUB) ALL", "NUMPUBS"), "1");
        QCOMPARE(m.column("DIS CONN(" + id + ")", "USERID"), "eva");
        QCOMPARE(m.column("DIS CONN(*) USERID WHERE(UOWSTATE EQ NONE)", "USERID"), "tom");
        const std::string handles = "DIS CONN(" + id.substr(32) + ") TYPE(HANDLE)";
        QCOMPARE(m.column(handles, "OBJTYPE"), "TOPIC QUEUE TOPIC QUEUE");
        QCOMPARE(m.column(handles, "TOPICSTR"), "a/b a/+ a/+");
        const std::string managed = m.column("DIS SUB(S)", "DEST");
        QCOMPARE(m.column(handles, "DEST"), managed + ' ' + managed);
        QCOMPARE(m.column("DIS CONN(*) TYPE(*) USERID WHERE(OBJNAME EQ Q)", "USERID"), "eva");
        QCOMPARE(m.column("DIS QSTATUS(Q)", "UNCOM"), "1");
        QCOMPARE(m.column("DIS QSTATUS(Q)", "MSGAGE"), "7");
        QCOMPARE(m.column("DIS QSTATUS(Q) TYPE(HANDLE)", "INPUT"), "EXCL");
        QCOMPARE(m.column("DIS CHSTATUS(*) CURSHCNV", "CURSHCNV"), "2");
        int stops = 0;
        session.requestStop = [&stops] { ++stops; };
        QVERIFY(!m.run("STOP CONN(0000000000000000)").succeeded());
        m.script("STOP CONN(" + id.substr(32) + ") EXTCONN(" + id.substr(0, 32) + ")");
        QCOMPARE(stops, 1);
    }

    void startsAndStops() {
        Manager m;
        m.script("DEF LISTENER(L) TRPTYPE(TCP) PORT(1500)\nSTART LISTENER(L)\nSTART LISTENER(L) IGNSTATE(YES)");
        QCOMPARE(m.column("DIS LSSTATUS(*)", "PORT"), "1500");
        QVERIFY(!m.run("START LISTENER(L)").succeeded());
        VERIFY_HAS(m.run("DELETE LISTENER(L)").text(), "AMQ8148E");
        m.script("STOP LISTENER(L)\nDEF CHL(C) CHLTYPE(SVRCONN)\nSTOP CHL(C)");
        QVERIFY(m.host.listeners.empty());
        QCOMPARE(m.column("DIS CHSTATUS(C)", "STATUS"), "STOPPED");
        m.script("START CHL(C)");
        VERIFY_HAS(m.run("DIS CHSTATUS(C)").text(), "AMQ8420E");
    }

    void movesAllOrNothing() {
        Manager m;
        m.script("DEF QL(A)\nDEF QL(B) MAXDEPTH(2)");
        for (const char* data : {"x", "y", "z"}) {
            m.put("A", data, {.correlationId = data});
        }
        QCOMPARE(m.run("MOVE QL(A) TOQLOCAL(B)").reason, wire::Reason::QFull);
        QCOMPARE(m.run("MOVE QL(A) TOQLOCAL(B) CORRELID(00)").reason, wire::Reason::OptionsError);
        QCOMPARE(m.column("MOVE QL(A) TOQLOCAL(B) CORRELID(79)", "MOVED"), "1");
        QCOMPARE(m.run("MOVE QL(A) TOQLOCAL(B) CORRELID(7A)").reason, wire::Reason::QNotEmpty);
        m.script("MOVE QL(A) TOQLOCAL(B) CORRELID(7A) TYPE(ADD)");
        QCOMPARE(m.drain("A") + '|' + m.drain("B"), "x|y z");
    }

    void asksForAuthority() {
        Manager m;
        m.script("DEF QL(OPEN)\nDEF QL(OTHER)\nDEF SUB(S) TOPICSTR(t) DEST(OTHER)");
        const Denying authority;
        m.core().authorizer().setAuthority(&authority);
        QCOMPARE(m.column("DIS QL(*)", "QUEUE"), "OPEN");
        for (const char* command :
             {"DIS QL(OTHER)", "DEF QL(NEW)", "ALTER QL(OPEN)", "DELETE QL(OPEN)", "CLEAR QL(OPEN)",
              "MOVE QL(OPEN) TOQLOCAL(OTHER)", "DELETE SUB(S)", "DIS SBSTATUS(S)", "DIS TPS(t)", "DIS CONN(*)",
              "STOP CONN(1)", "STOP CHL(SYSTEM.DEF.SVRCONN)", "DUMP QMGR"}) {
            VERIFY_HAS(command + m.run(command).text(), "AMQ8135E");
        }
    }

    void dumpsWhatLoadsBackToTheSameState() {
        Manager m;
        m.script(R"(ALTER QMGR DEADQ('d') DESCR('it''s + here') ACCTQ(ON)
DEF QL('d') NOSHARE
ALTER QL(SYSTEM.DEFAULT.LOCAL.QUEUE) TRIGGER MAXDEPTH(3)
DEF QL(GONE)
DEF QM(M) DEFTYPE(PERMDYN)
DEF QA(A) TARGET(T) TARGTYPE(TOPIC)
DEF TOPIC(T) TOPICSTR('Äpfel/ x') MDURMDL(M)
DEF TOPIC(OLD) TOPICSTR('old')
DEF SUB('a ''b''') TOPICOBJ(T) TOPICSTR('#') DESTCLAS(MANAGED) SELECTOR('c=''r''') FULLACT(DROPOLD) PUBACCT(0A)
DEF SUB(ORPHAN) TOPICOBJ(OLD) DEST(GONE) DESTCORL(0)
DELETE QL(GONE)
DELETE TOPIC(OLD)
ALTER TOPIC(T) SUB(DISABLED) DURSUB(NO)
DEF NL(N) NAMES('a', B)
DEF CHL(C) CHLTYPE(SVRCONN) COMPMSG(ZLIBFAST, NONE)
DEF LSTR(L) PORT(1500)
DEF SERVICE(S) STARTARG('-m +QMNAME+')
DELETE TOPIC(SYSTEM.BASE.TOPIC)
ALTER QMGR PSMODE(DISABLED))");
        const std::string dump = m.run("DUMP QMGR").text();
        Manager copy;
        copy.script(dump);
        QCOMPARE(copy.run("DUMP QMGR").text(), dump);
        for (const std::string type : {"QMGR", "QUEUE", "TOPIC", "SUB", "CHL", "LSTR", "NL", "SERVICE", "PROCESS"}) {
            const auto state = [&](Manager& manager) {
                admin::Reply reply = manager.run("DIS " + type + (type == "QMGR" ? "" : "(*) ALL"));
                std::erase_if(reply.records,
                              [](const auto& each) { return each.fields.at(0).value.starts_with("SYSTEM.MANAGED"); });
                for (admin::Record& record : reply.records) {
                    std::erase_if(record.fields, [](const admin::Field& field) {
                        return field.name == "SUBID" || field.value == "OLD" || field.value.empty() ||
                               field.value.starts_with("SYSTEM.MANAGED");
                    });
                }
                return reply.text();
            };
            QCOMPARE(state(copy), state(m));
        }
        m.script(dump);
        QCOMPARE(m.run("DUMP QMGR").text(), dump);
    }
};

QTEST_APPLESS_MAIN(CommandsTest)
#include "commands_test.moc"
