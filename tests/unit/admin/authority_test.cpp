// Every operation against no authority, the wrong authority and the right one.

#include "manager.hpp"

#include <admin/language.hpp>

#include <QTest>

using namespace orchard;
using test::Manager;
namespace openOption = wire::openOption;

namespace {

constexpr int notAuthorized = 2035;

struct Need {
    std::string type;
    std::string profile;
    std::string authority;
};

/// One without needs is for administrators only.
struct Operation {
    std::string name;
    std::vector<Need> needs;
    /// Made by the user `u`. If absent, the name is an MQSC command.
    std::function<void(Manager&, core::Session&)> action;
    /// With the authority, a command that needs another queue manager gets as far as this.
    wire::Reason outcome = wire::Reason::None;
};

constexpr const char* objects = R"(SET USER('admin') GROUPS('mqm')
SET USER('app') GROUPS('mqm')
SET USER('u') GROUPS('g')
SET USER('v')
SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('u', 'v') AUTHADD(CONNECT)
DEFINE QLOCAL(Q)
DEFINE QLOCAL(Q2)
DEFINE QALIAS(A) TARGET(Q)
DEFINE QMODEL(M) DEFTYPE(PERMDYN)
DEFINE TOPIC(T) TOPICSTR('t')
DEFINE QALIAS(AT) TARGTYPE(TOPIC) TARGET(T)
DEFINE SUB(S) TOPICSTR('t/a') DESTCLAS(MANAGED)
DEFINE CHANNEL(C) CHLTYPE(SVRCONN)
DEFINE QREMOTE(R) RNAME(Q) RQMNAME(FAR)
DEFINE QLOCAL(FAR) USAGE(XMITQ)
DEFINE CHANNEL(IN) CHLTYPE(CLUSRCVR) CLUSTER(CL) CONNAME(HERE)
ALTER TOPIC(T) CLUSTER(CL)
DEFINE LISTENER(L) PORT(1)
DEFINE LISTENER(UP) PORT(2)
START LISTENER(UP)
DEFINE NAMELIST(N)
DEFINE COMMINFO(MC)
DEFINE PROCESS(P)
DEFINE SERVICE(V)
DEFINE AUTHINFO(I) AUTHTYPE(IDPWOS)
SET CHLAUTH(C) TYPE(BLOCKUSER) USERLIST('x'))";

void putWith(core::Session& session, core::Handle& handle, std::int32_t options) {
    wire::Descriptor descriptor;
    session.put(handle, descriptor, {.options = options}, "x");
}

std::vector<Operation> calls() {
    const auto opening = [](const char* queue, std::int32_t options) {
        return [=](Manager& m, core::Session& session) { m.open(session, queue, options); };
    };
    const auto putting = [](std::int32_t options) {
        return [=](Manager& m, core::Session& session) {
            putWith(session, m.open(session, "Q", openOption::output), options);
        };
    };
    const Need put{"QUEUE", "Q", "PUT"}, pub{"TOPIC", "T", "PUB"}, sub{"TOPIC", "T", "SUB"};
    return {
        {"put", {put}, putting(0)},
        {"put with identity", {put, {"QUEUE", "Q", "SETID"}}, putting(wire::putOption::setIdentity)},
        {"put with context", {put, {"QUEUE", "Q", "SETALL"}}, putting(wire::putOption::setAllContext)},
        {"put passing context", {put, {"QUEUE", "Q", "SETALL"}}, putting(wire::putOption::passAllContext)},
        {"get", {{"QUEUE", "Q", "GET"}}, opening("Q", openOption::inputShared)},
        {"get and browse", {{"QUEUE", "Q", "GET"}}, opening("Q", openOption::inputShared | openOption::browse)},
        {"browse", {{"QUEUE", "Q", "BROWSE"}}, opening("Q", openOption::browse)},
        {"inquire", {{"QUEUE", "Q", "INQ"}}, opening("Q", openOption::inquire)},
        {"set", {{"QUEUE", "Q", "SET"}}, opening("Q", openOption::set)},
        {"put through an alias", {{"QUEUE", "A", "PUT"}}, opening("A", openOption::output)},
        {"put to a remote queue", {{"QUEUE", "R", "PUT"}}, opening("R", openOption::output)},
        {"publish through an alias", {{"QUEUE", "AT", "PUT"}, pub}, opening("AT", openOption::output)},
        {"make a dynamic queue",
         {{"QUEUE", "M", "GET"}},
         [](Manager&, core::Session& session) {
             wire::ObjectName object{{.name = std::string("M"), .dynamicName = std::string("D.*")}};
             session.open(object, 0);
         }},
        {"delete another's dynamic queue",
         {{"QUEUE", "DYN", "DLT"}},
         [](Manager& m, core::Session& session) {
             session.close(m.open(session, "DYN", 0), wire::closeOption::purge);
         }},
        {"inquire on the queue manager",
         {{"QMGR", "self", "INQ"}},
         [](Manager&, core::Session& session) {
             wire::ObjectName object{{.type = wire::object::queueManager}};
             session.open(object, openOption::inquire);
         }},
        {"publish",
         {pub},
         [](Manager& m, core::Session& session) { putWith(session, m.openTopic(session, "t/a"), 0); }},
        {"publish with context",
         {pub, {"TOPIC", "T", "SETALL"}},
         [](Manager& m, core::Session& session) {
             putWith(session, m.openTopic(session, "t/a"), wire::putOption::setAllContext);
         }},
        {"subscribe", {sub}, [](Manager& m, core::Session& session) { m.subscribe(session, "t/a"); }},
        {"subscribe durably with a wildcard",
         {sub},
         [](Manager& m, core::Session& session) { m.subscribe(session, "t/#", "mine"); }},
        {"subscribe to $SYS",
         {{"TOPIC", "SYSTEM.ADMIN.TOPIC", "SUB"}},
         [](Manager& m, core::Session& session) { m.subscribe(session, "$SYS/MQ/INFO"); }},
        {"subscribe with a queue",
         {sub, put},
         [](Manager&, core::Session& session) {
             session.subscribe({.wanted = {core::ObjectKind::Subscription,
                                           "",
                                           {{Attr::TOPICSTR, "t"}, {Attr::DEST, "Q"}, {Attr::DURABLE, "NO"}}},
                                .mayCreate = true});
         }},
        {"resume another's subscription",
         {{"TOPIC", "T", "RESUME"}},
         [](Manager& m, core::Session& session) { m.subscribe(session, "t/a", "S"); }},
        {"remove another's subscription",
         {{"TOPIC", "T", "RESUME"}},
         [](Manager& m, core::Session& session) {
             session.close(m.subscribe(session, "t/a", "S").subscription, wire::closeOption::removeSubscription);
         }},
        {"read another's subscription queue",
         {{"QUEUE", "SYSTEM.MANAGED.**", "GET"}},
         [](Manager& m, core::Session& session) {
             m.open(session, m.column("DIS SUB(S)", "DEST"), openOption::inputShared);
         }},
    };
}

std::vector<Operation> commands() {
    const Need display{"QMGR", "self", "DSP"}, control{"TOPIC", "T", "CTRL"}, sub{"TOPIC", "T", "SUB"};
    std::vector<Operation> all{
        {"DISPLAY QUEUE(Q)", {{"QUEUE", "Q", "DSP"}}},
        {"DISPLAY QSTATUS(Q)", {{"QUEUE", "Q", "DSP"}}},
        {"DISPLAY QSTATUS(DYN) TYPE(HANDLE)", {{"QUEUE", "DYN", "DSP"}}},
        {"CLEAR QLOCAL(Q)", {{"QUEUE", "Q", "CLR"}}},
        {"CLEAR QLOCAL(Q) SELECTOR('a = 1')", {{"QUEUE", "Q", "CLR"}, {"QUEUE", "Q", "BROWSE"}}},
        {"MOVE QLOCAL(Q) TOQLOCAL(Q2)", {{"QUEUE", "Q", "GET"}, {"QUEUE", "Q2", "PUT"}}},
        {"REPLAY QLOCAL(Q)", {{"QUEUE", "Q", "GET"}}},
        {"ALTER SUB(S) BOQNAME(Q2)", {control, sub, {"QUEUE", "Q2", "PUT"}}},
        {"DEFINE QLOCAL(Q) REPLACE", {{"QUEUE", "Q", "CHG"}}},
        {"DEFINE QLOCAL(NEW) LIKE(Q)", {{"QUEUE", "NEW", "CRT"}, {"QUEUE", "Q", "DSP"}}},
        {"DEFINE QALIAS(NEW) TARGTYPE(TOPIC) TARGET(T)", {{"QUEUE", "NEW", "CRT"}, {"TOPIC", "T", "PUB"}}},
        {"DEFINE QALIAS(NEW) TARGET(Q)", {{"QUEUE", "NEW", "CRT"}, {"QUEUE", "Q", "CHG"}}},
        {"ALTER QLOCAL(Q) BOQNAME(Q2)", {{"QUEUE", "Q", "CHG"}, {"QUEUE", "Q2", "PUT"}}},
        {"DISPLAY TPSTATUS('t/a')", {{"TOPIC", "T", "DSP"}}},
        {"CLEAR TOPICSTR('t/a') CLRTYPE(RETAINED)", {{"TOPIC", "T", "CLR"}}},
        {"DEFINE SUB(NEW) TOPICSTR('t') DEST(Q)", {control, sub, {"QUEUE", "Q", "PUT"}}},
        {"ALTER SUB(S) USERDATA('x')", {control, sub}},
        {"DELETE SUB(S)", {control}},
        {"DISPLAY SUB(S)", {{"TOPIC", "T", "DSP"}}},
        {"DISPLAY SBSTATUS(S)", {{"TOPIC", "T", "DSP"}}},
        {"EXPLAIN SUB(S)", {{"TOPIC", "T", "DSP"}}},
        {"EXPLAIN TOPICSTR('t')", {{"TOPIC", "T", "DSP"}}},
        {"START CHANNEL(C)", {{"CHANNEL", "C", "CTRL"}}},
        {"STOP CHANNEL(C)", {{"CHANNEL", "C", "CTRL"}}},
        {"DISPLAY CHSTATUS(SYSTEM.DEF.SVRCONN)", {{"CHANNEL", "SYSTEM.DEF.SVRCONN", "DSP"}}},
        {"RESET CHANNEL(IN)", {{"CHANNEL", "IN", "CTRL"}}},
        {"PING CHANNEL(IN)", {{"CHANNEL", "IN", "CTRL"}}, {}, wire::Reason::ObjectTypeError},
        {"RESOLVE CHANNEL(IN) ACTION(COMMIT)", {{"CHANNEL", "IN", "CTRL"}}, {}, wire::Reason::ObjectTypeError},
        {"DISPLAY TCLUSTER(T)", {{"TOPIC", "T", "DSP"}}},
        {"DISPLAY CLUSQMGR(*)", {display}},
        {"REFRESH CLUSTER(CL)", {{"QMGR", "self", "CHG"}}},
        {"RESET CLUSTER(CL) ACTION(FORCEREMOVE) QMNAME(FAR)",
         {{"QMGR", "self", "CHG"}},
         {},
         wire::Reason::UnknownObjectName},
        {"RESET QMGR TYPE(PUBSUB) CHILD(FAR)", {{"QMGR", "self", "CHG"}}, {}, wire::Reason::UnknownObjectName},
        {"START LISTENER(L)", {{"LISTENER", "L", "CTRL"}}},
        {"STOP LISTENER(UP)", {{"LISTENER", "UP", "CTRL"}}},
        {"DISPLAY LSSTATUS(UP)", {{"LISTENER", "UP", "DSP"}}},
        {"START SERVICE(V)", {{"SERVICE", "V", "CTRL"}}},
        {"STOP SERVICE(V)", {{"SERVICE", "V", "CTRL"}}},
        {"STOP CONN(@)", {{"QMGR", "self", "CTRL"}}},
        {"ALTER QMGR DESCR('x')", {{"QMGR", "self", "CHG"}}},
        {"REFRESH SECURITY", {{"QMGR", "self", "CHG"}}},
        {"REFRESH QMGR TYPE(CONFIGEV) OBJECT(QMGR)", {{"QMGR", "self", "CHG"}}, {}, wire::Reason::CommandFailed},
        {"RESET QSTATS(Q)", {{"QUEUE", "Q", "DSP"}, {"QUEUE", "Q", "CHG"}}},
        {"DISPLAY INDOUBT(*)", {{"QMGR", "self", "DSP"}}, {}, wire::Reason::UnknownObjectName},
        {"RESOLVE INDOUBT(X) ACTION(COMMIT)", {{"QMGR", "self", "CTRL"}}, {}, wire::Reason::UnknownObjectName},
        {"DUMP QMGR", {display}},
    };
    for (const char* type : {"QUEUE", "TOPIC", "CHANNEL", "LISTENER", "NAMELIST", "SERVICE", "PROCESS", "AUTHINFO",
                             "CLNTCONN", "COMMINFO"}) {
        all.back().needs.push_back({type, "**", "DSP"});
    }
    for (const char* command :
         {"DISPLAY QMGR", "DISPLAY QMSTATUS", "PING QMGR", "DISPLAY PUBSUB", "DISPLAY CONN(*)", "DISPLAY USER(*)",
          "DISPLAY AUTHREC", "DISPLAY CHLAUTH(*)", "DISPLAY ENTAUTH PRINCIPAL('v') OBJTYPE(QMGR)"}) {
        all.push_back({command, {display}});
    }
    for (const char* command :
         {"SET USER('u') GROUPS('mqm')", "DELETE USER('v')", "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('v') AUTHADD(ALL)",
          "DELETE AUTHREC OBJTYPE(QMGR) PRINCIPAL('v')", "SET CHLAUTH(C) TYPE(BLOCKUSER) ACTION(REMOVEALL)",
          "ALTER CHANNEL(C) CHLTYPE(SVRCONN) MCAUSER('mqm')", "ALTER QMGR CONNAUTH(I)", "ALTER QMGR CHLAUTH(DISABLED)",
          "ALTER QMGR SSLKEYR('/keys')", "ALTER QMGR PARENT(FAR)", "ALTER QREMOTE(R) RNAME(Q2)",
          "DEFINE CHANNEL(OUT) CHLTYPE(SDR) CONNAME(FAR) XMITQ(FAR)", "ALTER SUB(SYSTEM.DEFAULT.SUB) USERDATA('x')"}) {
        all.push_back({command});
    }
    const std::vector<std::array<std::string, 4>> kinds{{"QLOCAL", "QUEUE", "Q2", ""},
                                                        {"QALIAS", "QUEUE", "A", ""},
                                                        {"QREMOTE", "QUEUE", "R", ""},
                                                        {"QMODEL", "QUEUE", "M", ""},
                                                        {"TOPIC", "TOPIC", "T", " TOPICSTR('new')"},
                                                        {"LISTENER", "LISTENER", "L", ""},
                                                        {"CHANNEL", "CHANNEL", "C", " CHLTYPE(SVRCONN)"},
                                                        {"NAMELIST", "NAMELIST", "N", ""},
                                                        {"COMMINFO", "COMMINFO", "MC", ""},
                                                        {"PROCESS", "PROCESS", "P", ""},
                                                        {"SERVICE", "SERVICE", "V", ""},
                                                        {"AUTHINFO", "AUTHINFO", "I", " AUTHTYPE(IDPWOS)"}};
    for (const auto& [word, type, name, required] : kinds) {
        all.push_back({"DEFINE " + word + "(NEW)" + required, {{type, "NEW", "CRT"}}});
        all.push_back({"ALTER " + word + '(' + name + ") DESCR('x')", {{type, name, "CHG"}}});
        all.push_back({"DELETE " + word + '(' + name + ')', {{type, name, "DLT"}}});
        all.push_back({"DISPLAY " + word + '(' + name + ')', {{type, name, "DSP"}}});
    }
    return all;
}

const std::vector<Operation>& operations() {
    static const std::vector<Operation> all = [] {
        std::vector<Operation> both = calls();
        std::ranges::move(commands(), std::back_inserter(both));
        return both;
    }();
    return all;
}

std::string record(const Need& need, const std::string& change, const std::string& whom = "PRINCIPAL('u')") {
    return "SET AUTHREC OBJTYPE(" + need.type + ") PROFILE('" + need.profile + "') " + whom + ' ' + change + '\n';
}

std::string grant(const Need& need, const std::string& whom = "PRINCIPAL('u')") {
    return record(need, "AUTHADD(" + need.authority + ')', whom);
}

/// All that records can grant. With `lacking`, all but that, which is then granted elsewhere and to another user.
std::string grantAll(const Need& lacking = {}) {
    std::string script;
    for (const char* type : {"QMGR", "QUEUE", "TOPIC", "CHANNEL", "LISTENER", "NAMELIST", "SERVICE", "PROCESS",
                             "AUTHINFO", "CLNTCONN", "COMMINFO"}) {
        script += record({type, "**"}, "AUTHADD(ALL, CRT)");
    }
    if (lacking.type.empty()) {
        return script;
    }
    const std::string removal =
        "AUTHADD(ALL, CRT) AUTHRMV(" + lacking.authority + (lacking.authority == "SETID" ? ", SETALL)" : ")");
    script += record(lacking, removal) + grant(lacking, "PRINCIPAL('v')");
    // A grant above a topic object would count for it, except above $SYS/MQ.
    return lacking.type == "TOPIC" && lacking.profile == "T" ? script + record({"TOPIC", "SYSTEM.BASE.TOPIC"}, removal)
                                                             : script;
}

class Trial {
public:
    Trial() {
        m_.script(objects);
        m_.core().authorizer().setAuthority(&m_.core().security());
        m_.publish("t/a", "kept", {.options = wire::putOption::retain});
        other_ = &m_.connect("admin");
        other_->requestStop = [] {};
        wire::ObjectName object{{.name = std::string("M"), .dynamicName = std::string("DYN")}};
        other_->open(object, openOption::output);
    }

    /// The reason code, when `u` has just these grants beside CONNECT.
    int attempt(const Operation& operation, const std::string& grants) {
        core::Security& security = m_.core().security();
        for (const core::Definition* each : security.list(core::ObjectKind::AuthorityRecord)) {
            if (!each->is(core::Attr::ENTITY, "v")) {
                security.remove({.isSystem = true}, *each);
            }
        }
        m_.script(grant({"QMGR", "self", "CONNECT"}) + grants);
        if (operation.action) {
            const int reason = m_.reasonOf([&] { operation.action(m_, m_.connect("u")); });
            text = m_.refusal;
            return reason;
        }
        std::string command = operation.name;
        if (const std::size_t at = command.find('@'); at != std::string::npos) {
            command.replace(at, 1, m_.column("DISPLAY CONN(*)", "CONN"));
        }
        const std::string before = m_.run("DUMP QMGR").text();
        const admin::Reply reply = m_.administrator().execute({"u"}, command);
        text = reply.text();
        const bool changedThoughRefused = !reply.succeeded() && m_.run("DUMP QMGR").text() != before;
        return changedThoughRefused ? -1 : static_cast<int>(reply.reason);
    }

    std::string text;

private:
    Manager m_;
    core::Session* other_;
};

} // namespace

class AuthorityTest : public QObject {
    Q_OBJECT

private slots:
    void eachOperationNeedsJustItsAuthority_data() {
        QTest::addColumn<std::size_t>("index");
        for (std::size_t index = 0; index < operations().size(); ++index) {
            QTest::newRow(operations()[index].name.c_str()) << index;
        }
    }

    void eachOperationNeedsJustItsAuthority() {
        QFETCH(std::size_t, index);
        const Operation& operation = operations()[index];
        Trial trial;
        QVERIFY2(trial.attempt(operation, "") == notAuthorized, trial.text.c_str());
        VERIFY_HAS(trial.text, "user u may not");

        std::string rightGrants;
        for (const Need& need : operation.needs) {
            QVERIFY2(trial.attempt(operation, grantAll(need)) == notAuthorized, (need.authority + trial.text).c_str());
            VERIFY_HAS(trial.text, "that takes " + need.authority + " authority");
            // Every other row has its authority through a group.
            rightGrants += index % 2 == 0 ? grant(need) : grant(need, "GROUP('g')");
        }
        if (operation.needs.empty()) {
            QVERIFY2(trial.attempt(operation, grantAll()) == notAuthorized, trial.text.c_str());
            rightGrants = "SET USER('u') GROUPS('mqm')";
        }
        QVERIFY2(trial.attempt(operation, rightGrants) == static_cast<int>(operation.outcome), trial.text.c_str());
    }

    void theTableHasEveryCommand() {
        Manager m;
        int count = 0;
        for (const std::string& verb : admin::completions("")) {
            for (std::string object : admin::completions(verb + ' ')) {
                std::erase(object, '(');
                const std::string title = verb + ' ' + object;
                const bool isListed = std::ranges::any_of(operations(), [&](const Operation& each) {
                    return each.name.starts_with(title + '(') || (each.name + ' ').starts_with(title + ' ');
                });
                count += isListed ? 1 : 0;
                // No service ever runs, so that display has nothing to show.
                QVERIFY2(isListed || title == "DISPLAY SVSTATUS" ||
                             m.run(title).reason == wire::Reason::FunctionNotSupported,
                         title.c_str());
            }
        }
        QVERIFY(count > 70);
    }

    void connectingNeedsItsOwnAuthority() {
        Manager m;
        m.script(objects);
        m.core().authorizer().setAuthority(&m.core().security());
        QCOMPARE(m.reasonOf([&] { m.connect("stranger"); }), notAuthorized);
        m.script(grantAll({"QMGR", "self", "CONNECT"}));
        QCOMPARE(m.reasonOf([&] { m.connect("u"); }), notAuthorized);
        QCOMPARE(m.reasonOf([&] { m.connect("v"); }), 0);
    }

    void alternateUserAuthorityIsRefusedEvenToAnAdministrator() {
        Manager m;
        m.script(objects);
        m.core().authorizer().setAuthority(&m.core().security());
        QCOMPARE(m.reasonOf([&] { m.open(m.connect("admin"), "Q", openOption::output | openOption::alternateUser); }),
                 notAuthorized);
        VERIFY_HAS(m.refusal, "alternate user authority");
    }
};

QTEST_GUILESS_MAIN(AuthorityTest)
#include "authority_test.moc"
