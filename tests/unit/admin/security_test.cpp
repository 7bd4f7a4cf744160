// Profiles, channel rules and login settings, from their commands to their verdicts.

#include "manager.hpp"

#include <core/security/admission_rules.hpp>
#include <match/name_pattern.hpp>

#include <QFile>
#include <QTest>

using namespace orchard;
using core::ObjectKind;
using core::Right;
using test::Manager;

namespace {

constexpr const char* loginsOn = "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)\n";

/// The user that the client acts as, `*` for one who may do everything, or `-` and the refusal.
std::string verdict(Manager& m, core::Applicant applicant) {
    applicant.address = applicant.address.empty() ? "10.1.2.3" : applicant.address;
    try {
        const core::Principal principal = m.core().admissionRules().admit(applicant);
        return principal.isUnrestricted ? "*" : principal.user;
    } catch (const core::Refusal& refusal) {
        m.refusal = refusal.what();
        return "-";
    }
}

core::Applicant claiming(const char* user, const char* channel = "C") {
    return {.channel = channel, .claimedUser = user};
}

core::Applicant loggedIn(const char* user, const char* channel = "C") {
    return {.channel = channel, .claimedUser = user, .isAuthenticated = true};
}

bool may(Manager& m, const char* user, Right right, const char* name, ObjectKind kind = ObjectKind::LocalQueue) {
    return m.core().security().allows({user}, right, kind, name);
}

std::string dump(Manager& m) {
    return m.run("DUMP QMGR").text();
}

/// Runs a script of the reference data, and returns its report.
std::string load(Manager& m, const char* name) {
    QFile file(qEnvironmentVariable("ORCHARD_REFERENCE_DATA") + "/corpus/mqsc/" + name);
    if (!file.open(QIODevice::ReadOnly)) {
        throw std::runtime_error(std::string("cannot read ") + name);
    }
    return m.administrator().runScript({.isSystem = true}, file.readAll().toStdString()).report;
}

} // namespace

class SecurityTest : public QObject {
    Q_OBJECT

private slots:
    void profilesMatchByQualifier() {
        const std::tuple<const char*, const char*, bool> cases[] = {
            {"A.*", "A.B", true},       {"A.*", "A.B.C", false}, {"A.*", "A", false},      {"A.**", "A", true},
            {"A.**", "A.B.C", true},    {"A.**", "AB", false},   {"**", "A.B", true},      {"*", "A.B", false},
            {"**.C", "A.B.C", true},    {"A.**.C", "A.C", true}, {"A.**.C", "A.B", false}, {"A.B*D", "A.BD", true},
            {"A.B*D", "A.B.D", false},  {"A.?", "A.B", true},    {"A.?", "A.BC", false},   {"a", "A", false},
            {"A.**.B.C", "A.C", false}, {"A/*", "A/B/C", true}};
        for (const auto& [profile, name, matches] : cases) {
            QVERIFY2(core::matchesProfile(profile, name) == matches, (std::string(profile) + ' ' + name).c_str());
        }
    }

    void theClosestProfileOfEachUserAndGroupCounts() {
        Manager m;
        m.script(R"(SET USER('u') GROUPS('g')
SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('u') AUTHADD(PUT, GET)
SET AUTHREC PROFILE('PAY.**') OBJTYPE(QUEUE) PRINCIPAL('u') AUTHADD(NONE)
SET AUTHREC PROFILE('PAY.*') OBJTYPE(QUEUE) PRINCIPAL('u') AUTHADD(PUT)
SET AUTHREC PROFILE('PAY.IN') OBJTYPE(QUEUE) PRINCIPAL('u') AUTHADD(GET)
SET AUTHREC PROFILE('PAY.**') OBJTYPE(QUEUE) GROUP('g') AUTHADD(BROWSE))");
        QVERIFY(may(m, "u", Right::Put, "OTHER") && !may(m, "u", Right::Put, "PAY.A.B"));
        QVERIFY(may(m, "u", Right::Put, "PAY.OUT") && !may(m, "u", Right::Get, "PAY.OUT"));
        QVERIFY(!may(m, "u", Right::Put, "PAY.IN") && !may(m, "g", Right::Browse, "PAY.IN"));
        m.script("DEFINE QLOCAL(PAY.IN)");
        QCOMPARE(m.column("DISPLAY ENTAUTH PRINCIPAL('u') OBJTYPE(QUEUE) OBJNAME(PAY.IN)", "AUTHLIST"), "BROWSE,GET");
        QCOMPARE(m.column("DISPLAY AUTHREC PROFILE(PAY.OUT) PRINCIPAL('u')", "PROFILE"), "** PAY.* PAY.**");
        QCOMPARE(m.column("DISPLAY AUTHREC PROFILE('PAY.**') PRINCIPAL('u') MATCH(EXACT)", "AUTHLIST"), "NONE");

        m.script("DELETE QLOCAL(PAY.IN) AUTHREC(NO)\nDEFINE QLOCAL(PAY.IN)");
        QVERIFY(may(m, "u", Right::Get, "PAY.IN"));
        m.script("DELETE QLOCAL(PAY.IN)");
        QVERIFY(!may(m, "u", Right::Get, "PAY.IN"));
        m.script("DELETE USER('u')\nSET USER('u')");
        QVERIFY(!may(m, "u", Right::Put, "OTHER"));
    }

    void aNameCountsOnlyOnceItIsProved() {
        Manager m;
        m.script("DEFINE CHANNEL(C) CHLTYPE(SVRCONN)\nDEFINE CHANNEL(FIXED) CHLTYPE(SVRCONN) MCAUSER('app')");
        QCOMPARE(verdict(m, claiming("mqm")), "*");
        QCOMPARE(verdict(m, claiming("mqm", "FIXED")), "app");
        m.script(std::string(loginsOn) + "SET CHLAUTH(C) TYPE(USERMAP) CLNTUSER('boss') MCAUSER('mqm')");
        QCOMPARE(verdict(m, claiming("mqm")), "nobody");
        QCOMPARE(verdict(m, claiming("boss")), "nobody");
        QCOMPARE(verdict(m, loggedIn("boss")), "mqm");
        QCOMPARE(verdict(m, loggedIn("ann", "FIXED")), "ann");
        QCOMPARE(verdict(m, {.channel = "FIXED", .isOwner = true}), "*");

        m.script("ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) ADOPTCTX(NO) CHCKLOCL(REQUIRED)");
        QCOMPARE(verdict(m, loggedIn("ann", "FIXED")), "app");
        QCOMPARE(verdict(m, {.channel = "C", .isOwner = true}), "-");
        m.script("ALTER CHANNEL(FIXED) MCAUSER('mqm')");
        QCOMPARE(verdict(m, claiming("ann", "FIXED")), "-");
        VERIFY_HAS(m.refusal, "of an administrator");

        m.script("ALTER QMGR CONNAUTH(MISSING)");
        QVERIFY(m.core().admissionRules().isAuthenticationOn());
        QCOMPARE(verdict(m, claiming("ann")), "-");
    }

    void theMostSpecificChannelRuleWins() {
        Manager m;
        m.script(R"(SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
SET CHLAUTH('APP*') TYPE(ADDRESSMAP) ADDRESS('10.*') MCAUSER('ten')
SET CHLAUTH('APP*') TYPE(ADDRESSMAP) ADDRESS('10.1.2.16-31') MCAUSER('rack')
SET CHLAUTH('APP*') TYPE(ADDRESSMAP) ADDRESS('fd00:*') MCAUSER('six') CHCKCLNT(REQUIRED)
SET CHLAUTH('APP*') TYPE(ADDRESSMAP) ADDRESS('::1') MCAUSER('near')
SET CHLAUTH('APP*') TYPE(USERMAP) CLNTUSER('eve') USERSRC(NOACCESS)
SET CHLAUTH('APP*') TYPE(SSLPEERMAP) SSLPEER('O=Acme') MCAUSER('acme')
SET CHLAUTH('APP*') TYPE(SSLPEERMAP) SSLPEER('CN=pay*') SSLCERTI('CN=Root') MCAUSER('pay')
SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.9.*', '10.8.0.1'))");
        const auto from = [&m](const char* address) { return verdict(m, {.channel = "APP.1", .address = address}); };
        QCOMPARE(from("10.1.2.15") + from("10.1.2.16") + from("::ffff:10.1.2.31") + from("::1"), "tenrackracknear");
        QCOMPARE(from("11.0.0.1") + from("10.9.3.4") + from("10.8.0.1"), "---");
        QCOMPARE(from("fd00::7%eth0"), "-");
        VERIFY_HAS(m.refusal, "requires a user and password");
        QCOMPARE(verdict(m, claiming("ann", "OTHER")) + verdict(m, claiming("eve", "APP")), "--");
        const auto holding = [&m](const char* subject, const char* issuer) {
            return verdict(m, {.channel = "APP", .protection = {{.subject = subject, .issuer = issuer}}});
        };
        QCOMPARE(holding("CN=payroll,O=Acme", "CN=Root") + holding("CN=payroll,O=Acme", "CN=Other"), "payacme");

        m.script("SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('10.9.*') ACTION(REMOVE)");
        QCOMPARE(from("10.9.3.4") + from("10.8.0.1"), "ten-");
        m.script("SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS) WARN(YES) ACTION(REPLACE)");
        QCOMPARE(from("11.0.0.1"), "*");
        VERIFY_HAS(m.log, "would block");
        m.script(
            "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST(*MQADMIN)\nSET CHLAUTH(OPS) TYPE(BLOCKUSER) USERLIST('ann')");
        QCOMPARE(from("11.0.0.1") + verdict(m, loggedIn("mqm", "OPS")) + verdict(m, loggedIn("ann", "OPS")), "-mqm-");
        m.script("ALTER QMGR CHLAUTH(DISABLED)");
        QCOMPARE(from("10.8.0.1"), "*");
    }

    void certificateNamesAreMatchedByAttribute() {
        const std::tuple<const char*, const char*, bool> cases[] = {{"cn = APP , o=acme", "CN=app,OU=x,O=Acme", true},
                                                                    {"CN=app", "CN=apple", false},
                                                                    {"CN=*.acme.com", "CN=a.acme.com", true},
                                                                    {"CN=*", "O=Acme", false},
                                                                    {"O=\"Acme, Inc\"", "O=Acme\\, Inc", true},
                                                                    {"O=Acme", "CN=x\\,O=Acme", false},
                                                                    {"OU=a, OU=b", "OU=a,OU=b,OU=c", true},
                                                                    {"OU=a, OU=a", "OU=a", false},
                                                                    {"CN=a\\*", "CN=ab", false},
                                                                    {"E=a@b", "emailAddress=a@b", true}};
        for (const auto& [pattern, name, matches] : cases) {
            QVERIFY2(match::NamePattern(pattern).matches(name) == matches, pattern);
        }
    }

    void refusesWhatCouldNeverWork() {
        Manager m;
        const std::string before = dump(m);
        const std::pair<const char*, const char*> cases[] = {
            {"SET AUTHREC PROFILE('A**') OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUT)", "not a profile"},
            {"SET AUTHREC PROFILE(A) OBJTYPE(TOPIC) GROUP(G) AUTHADD(PUT)", "PUT does not apply"},
            {"SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) GROUP(G, 'a b') AUTHADD(PUT)", "cannot name"},
            {"SET AUTHREC OBJTYPE(QUEUE) GROUP(G) AUTHADD(PUT)", "needs PROFILE"},
            {"SET AUTHREC PROFILE(A) OBJTYPE(QUEUE) AUTHADD(PUT)", "needs PRINCIPAL or GROUP"},
            {"SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('host.example') USERSRC(NOACCESS)", "host names"},
            {"SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('10.1.2.300') USERSRC(NOACCESS)", "not an IP address"},
            {"SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('*')", "MCAUSER"},
            {"SET CHLAUTH(C) TYPE(USERMAP) USERSRC(NOACCESS)", "needs CLNTUSER"},
            {"SET CHLAUTH(C) TYPE(BLOCKUSER) USERLIST(A) ADDRESS('*')", "does not go with"},
            {"SET CHLAUTH(C) TYPE(BLOCKADDR) ADDRLIST('*')", "for all channels"},
            {"SET CHLAUTH(C) TYPE(QMGRMAP) USERSRC(NOACCESS)", "needs QMNAME"},
            {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLCIPH(ROT13)", "not a cipher"},
            {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLPEER('CM=app')", "not an attribute"},
            {"SET USER('u') PWHASH('secret')", "not a password"},
            {"SET USER('nobody') GROUPS('mqm')", "without a login"}};
        for (const auto& [command, words] : cases) {
            VERIFY_HAS(m.run(command).text(), words);
        }
        QCOMPARE(dump(m), before);
    }

    void survivesARestartAndADump() {
        const std::string hash = "pbkdf2-sha256:1000:" + std::string(32, 'A') + ':' + std::string(64, 'B');
        Manager m;
        m.script(loginsOn + ("SET USER('ann@acme') GROUPS('a-b', 'c') PWHASH('" + hash + "')") + R"(
SET AUTHREC PROFILE('A.**') OBJTYPE(QUEUE) GROUP('a-b') AUTHADD(ALLMQI, CRT) AUTHRMV(GET)
SET AUTHREC PROFILE('A.B') OBJTYPE(QUEUE) GROUP('a-b', 'gone') AUTHADD(NONE)
DELETE AUTHREC PROFILE('A.B') OBJTYPE(QUEUE) GROUP('gone')
SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST(*MQADMIN, 'x')
SET CHLAUTH(C) TYPE(SSLPEERMAP) SSLPEER('O="A, B"') ADDRESS('10.*') MCAUSER('app') DESCR('it''s'))");
        const std::string before = dump(m);
        QVERIFY(before.find("BBBB") == std::string::npos && before.find("gone") == std::string::npos);
        m.restart();
        QCOMPARE(dump(m), before);
        m.script(before);
        QCOMPARE(m.column("DISPLAY USER('ann*')", "PASSWORD"), "YES");

        Manager copy;
        copy.script(before);
        QCOMPARE(dump(copy), before);
        QVERIFY(may(copy, "ann@acme", Right::Put, "A.C") && !may(copy, "ann@acme", Right::Get, "A.C"));
        QVERIFY(!may(copy, "ann@acme", Right::Put, "A.B"));
        QCOMPARE(verdict(copy, loggedIn("x")), "-");
    }

    void realScriptsTakeEffect() {
        if (!qEnvironmentVariableIsSet("ORCHARD_REFERENCE_DATA")) {
            QSKIP("ORCHARD_REFERENCE_DATA is not set.");
        }
        Manager dev;
        load(dev, "dev-config.mqsc");
        QCOMPARE(verdict(dev, claiming("app", "DEV.APP.SVRCONN")) + verdict(dev, loggedIn("app", "OTHER")), "--");
        QCOMPARE(verdict(dev, loggedIn("app", "DEV.APP.SVRCONN")), "app");
        QCOMPARE(verdict(dev, loggedIn("admin", "DEV.ADMIN.SVRCONN")), "admin");
        QCOMPARE(verdict(dev, claiming("admin", "DEV.ADMIN.SVRCONN")), "-");
        QVERIFY(load(dev, "aztek-monitoring-auth.mqsc").find("All valid MQSC commands were processed") !=
                std::string::npos);
        QCOMPARE(verdict(dev, claiming("x", "DEV.APP.SVRCONN")) + verdict(dev, claiming("x", "EXPORTER.SVRCONN")),
                 "appmqm");
        QVERIFY(may(dev, "app", Right::Get, "APP.A.B") && !may(dev, "app", Right::Put, "SYSTEM.ADMIN.QMGR.EVENT"));

        Manager mft;
        load(mft, "mft-setup.mqsc");
        QCOMPARE(verdict(mft, loggedIn("mftadmin", "MFT.SVRCONN")) + verdict(mft, claiming("mftadmin", "MFT.SVRCONN")),
                 "mqm-");

        Manager teams;
        teams.script(
            "SET USER('w') GROUPS(APPLWORK)\nSET USER('r') GROUPS(READADMINS)\nSET USER('a') GROUPS(APPLADMINS)");
        for (const char* name : {"txmq-application.mqsc", "txmq-explorer.mqsc", "sfbridge-topics.mqsc"}) {
            VERIFY_HAS(load(teams, name), "All valid MQSC commands were processed");
        }
        QVERIFY(may(teams, "w", Right::Put, "APP.MYAPP.Q1") && !may(teams, "w", Right::Get, "APP.MYAPP.Q1"));
        QVERIFY(may(teams, "r", Right::Display, "ANY") && !may(teams, "r", Right::Change, "ANY"));
        QVERIFY(may(teams, "a", Right::Create, "APP.MYAPP.NEW") && !may(teams, "a", Right::Create, "OTHER"));
        QVERIFY(may(teams, "app", Right::Publish, "SF.TOPIC", ObjectKind::Topic));
        const core::Definition& channel = *teams.core().objects().find(ObjectKind::Channel, "MQ.EXPLORER");
        QCOMPARE(teams.reasonOf([&] { core::requireProtection(channel, std::nullopt); }), 2400);
    }
};

QTEST_GUILESS_MAIN(SecurityTest)
#include "security_test.moc"
