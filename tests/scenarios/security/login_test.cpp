// Logins and authority as a program and an operator meet them.

#include "fixture.hpp"

#include <support/broker_process.hpp>
#include <support/certificates.hpp>

#include <QUuid>

#include <future>

using orchard::test::Arguments;
using orchard::test::BrokerProcess;
using orchard::test::Outcome;
using orchard::test::runOrchard;
using orchard::test::TemporaryFolder;

namespace {

constexpr const char* loginsOn = "DEFINE AUTHINFO(LOGIN) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED) FAILDLAY(0) REPLACE\n"
                                 "ALTER QMGR CONNAUTH(LOGIN)\n";

jms::ConnectionFactory as(const jms::ConnectionFactory& factory, const std::string& user, std::string password = {}) {
    // A login may wait behind a hash of full strength, which is slow under a sanitizer.
    return with(
        factory,
        {{"USERID", user}, {"PASSWORD", password.empty() ? user + "-secret" : password}, {"CONNECTTIMEOUT", "120"}});
}

/// The users ann and bob, who may connect, and a tree of prices.
struct Market {
    Market() {
        broker.runMqsc(userCommand("ann", "staff") + userCommand("bob", "staff") + loginsOn + R"(
SET AUTHREC OBJTYPE(QMGR) GROUP('staff') AUTHADD(CONNECT)
DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')
DEFINE TOPIC(VEG) TOPICSTR('Price/Vegetables')
DEFINE QLOCAL(Q))");
    }

    void grant(const std::string& user, const std::string& type, const std::string& profile, const std::string& what) {
        broker.runMqsc("SET AUTHREC PROFILE('" + profile + "') OBJTYPE(" + type + ") PRINCIPAL('" + user +
                       "') AUTHRMV(ALL) AUTHADD(" + what + ')');
    }

    jms::Session session(const std::string& user) const {
        const jms::Connection connection = as(broker.connectionFactory(), user).createConnection();
        connection.start();
        return connection.createSession();
    }

    std::string subscribing(const std::string& user, const char* topic) const {
        return outcomeOf([&] { session(user).createConsumer(jms::Topic{topic}); });
    }

    orchard::EmbeddedBroker broker;
};

Outcome runWithPassword(orchard::test::Command command, const std::string& password, std::string_view input = {}) {
    command.environment["ORCHARD_PASSWORD"] = password;
    return orchard::test::run(command, input);
}

/// A name whose local socket no other test has.
std::string uniqueName() {
    return 'Q' + QUuid::createUuid().toString(QUuid::Id128).toStdString();
}

} // namespace

class LoginTest : public QObject {
    Q_OBJECT

private slots:
    void aSubscriptionNeedsSetidToGiveAQueueAnIdentity() {
        Market market;
        market.grant("ann", "TOPIC", "FRUIT", "SUB");
        const auto subscribing = [&] {
            return outcomeOf([&] {
                market.session("ann").subscribe(jms::Topic{"Price/Fruit"},
                                                {.queue = jms::Queue{"Q"}, .applicationIdentity = "till"});
            });
        };
        market.grant("ann", "QUEUE", "Q", "PUT, GET");
        VERIFY_HAS(subscribing(), "SETID");
        market.grant("ann", "QUEUE", "Q", "PUT, GET, SETID");
        QCOMPARE(subscribing(), "ok");
    }

    void hashesAreSaltedPbkdf2() {
        using orchard::core::PasswordHash;
        using orchard::server::hashPassword;
        using orchard::server::isPasswordOf;
        // Made with Python's hashlib.pbkdf2_hmac.
        const auto known = PasswordHash::parse("pbkdf2-sha256:1000:000102030405060708090a0b0c0d0e0f:"
                                               "3e50ed8900cde3038d038b7f93f479570e713b2d3091ac24e406b3a1aa47a2c8");
        QVERIFY(known && isPasswordOf(*known, "Äpfel") && !isPasswordOf(*known, "äpfel"));
        QVERIFY(!isPasswordOf(*known, std::string("Äpfel") + '\0'));
        QVERIFY(hashPassword("a", 1000).digest != hashPassword("a", 1000).digest);
    }

    void aFailedLoginSaysNothingAndTheLogSaysWhy() {
        BrokerProcess broker;
        broker.runMqsc(userCommand("ann", "mqm") + userCommand("bob") + userCommand("eve") + loginsOn +
                       "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('eve')");
        const jms::ConnectionFactory factory = broker.connectionFactory();
        QCOMPARE(connecting(as(factory, "ann")), "ok");
        const std::string refusal = connecting(as(factory, "ann", "guess"));
        VERIFY_HAS(refusal, "2035");
        QCOMPARE(connecting(as(factory, "no\nbody")), refusal);
        QCOMPARE(connecting(as(factory, "eve")), refusal);
        QCOMPARE(connecting(factory), refusal);
        VERIFY_HAS(connecting(as(factory, "bob")), "user bob may not connect to QM1");
        for (const char* cause : {"the password is wrong", "no such user", "blocks the user eve", "requires a user"}) {
            QVERIFY2(broker.process().waitForErr(cause), cause);
        }
        const std::string log = broker.process().err();
        QCOMPARE(occurrences(log, "guess") + occurrences(log, "secret") + occurrences(log, "\nbody"), 0);
    }

    void othersAreServedWhileALoginIsChecked() {
        Market market;
        market.grant("ann", "QUEUE", "Q", "PUT");
        const jms::Session session = market.session("ann");
        market.broker.runMqsc("ALTER AUTHINFO(LOGIN) FAILDLAY(60)");
        const jms::ConnectionFactory guesser = as(market.broker.connectionFactory(), "stranger");
        auto attempt = std::async(std::launch::async, [&] { return connecting(guesser); });
        const jms::MessageProducer producer = session.createProducer(jms::Queue{"Q"});
        for (int count = 0; count < 20; ++count) {
            producer.send(session.createTextMessage("x"));
        }
        QCOMPARE(connecting(as(market.broker.connectionFactory(), "bob")), "ok");
        QVERIFY(attempt.wait_for(0s) == std::future_status::timeout);
        market.broker.runMqsc("ALTER AUTHINFO(LOGIN) FAILDLAY(0)");
        market.broker.restart();
        QVERIFY(attempt.get() != "ok");
    }

    void topicAuthorityWalksUpTheTree() {
        Market market;
        VERIFY_HAS(market.subscribing("ann", "Price/Fruit/Apples"),
                   "user ann may not subscribe to topic 'Price/Fruit/Apples'");
        market.grant("ann", "TOPIC", "FRUIT", "SUB");
        QCOMPARE(market.subscribing("ann", "Price/Fruit/Apples"), "ok");
        QCOMPARE(market.subscribing("ann", "Price/Fruit/#"), "ok");
        for (const char* outside : {"Price/Vegetables/Leeks", "Price/#", "Price/+/Apples", "#", "Price/Fruitcake"}) {
            VERIFY_HAS(market.subscribing("ann", outside), "2035");
        }
        // A grant at the root reaches everywhere but $SYS/MQ, and nothing below can take it away.
        market.grant("bob", "TOPIC", "SYSTEM.BASE.TOPIC", "PUB, SUB");
        market.grant("bob", "TOPIC", "FRUIT", "NONE");
        VERIFY_HAS(market.subscribing("bob", "$SYS/MQ/INFO"), "2035");
        const jms::Topic apples{"Price/Fruit/Apples"};
        const jms::Session ann = market.session("ann"), bob = market.session("bob");
        const jms::MessageConsumer consumer = ann.createConsumer(apples);
        QVERIFY_THROWS_EXCEPTION(jms::JMSSecurityException,
                                 ann.createProducer(apples).send(ann.createTextMessage("0")));
        bob.createProducer(apples).send(bob.createTextMessage("1.25"));
        const std::optional<jms::Message> price = consumer.receive(patience);
        QCOMPARE(price->getBody<std::string>(), "1.25");
        QCOMPARE(price->getStringProperty("JMSXUserID"), "bob");
    }

    void whatIsOpenOutlastsItsAuthorityUntilTheConnectionIsStopped() {
        Market market;
        market.grant("ann", "QUEUE", "Q", "PUT");
        const jms::Session session =
            with(as(market.broker.connectionFactory(), "ann"), {{"CROPT", "QMGR"}}).createConnection().createSession();
        const jms::MessageProducer producer = session.createProducer(jms::Queue{"Q"});
        const auto sending = [&] { return outcomeOf([&] { producer.send(session.createTextMessage("x")); }); };
        QCOMPARE(sending(), "ok");
        market.grant("ann", "QUEUE", "Q", "NONE");
        QCOMPARE(sending(), "ok");
        VERIFY_HAS(outcomeOf([&] { session.createProducer(jms::Queue{"Q"}).send(jms::TextMessage{"x"}); }), "2035");

        const std::string report = market.broker.runMqsc("DISPLAY CONN(*) WHERE(USERID EQ 'ann')");
        const std::size_t id = report.rfind(" CONN(");
        market.broker.runMqsc("STOP" + report.substr(id, report.find(')', id) + 1 - id));
        QVERIFY(waitUntil([&] { return occurrences(sending(), "2009") > 0; }));
    }

    void aProvidedDestinationNeedsPut() {
        Market market;
        market.grant("ann", "TOPIC", "FRUIT", "SUB");
        market.grant("ann", "QUEUE", "Q", "GET, BROWSE, INQ");
        const auto subscribe = [&] {
            market.session("ann").subscribe(jms::Topic{"Price/Fruit/Apples"}, {.queue = jms::Queue{"Q"}});
        };
        VERIFY_HAS(outcomeOf(subscribe), "may not put to Q");
        market.grant("ann", "QUEUE", "Q", "GET, PUT");
        QCOMPARE(outcomeOf(subscribe), "ok");
    }

    void subscriptionsAndTemporaryQueuesArePrivate() {
        Market market;
        const jms::Topic apples{"Price/Fruit/Apples"};
        for (const char* user : {"ann", "bob"}) {
            market.grant(user, "TOPIC", "FRUIT", "PUB, SUB");
            market.grant(user, "QUEUE", "SYSTEM.*.MODEL.QUEUE", "GET");
        }
        const jms::Session ann = market.session("ann"), bob = market.session("bob");
        ann.createSharedDurableConsumer(apples, "audit");
        bob.createProducer(apples).send(bob.createTextMessage("kept"));
        const std::string report = market.broker.runMqsc("DISPLAY QLOCAL(SYSTEM.MANAGED.DURABLE.*)");
        const std::size_t start = report.rfind("SYSTEM.MANAGED");
        const jms::Queue backlog{report.substr(start, report.find(')', start) - start)};
        QCOMPARE(reasonOf([&] { bob.createSharedDurableConsumer(apples, "audit"); }), 2035);
        QCOMPARE(reasonOf([&] { bob.createSharedDurableConsumer(apples, "audit", "a = 1"); }), 2035);
        QCOMPARE(reasonOf([&] { bob.unsubscribe("audit"); }), 2035);
        QCOMPARE(reasonOf([&] { bob.createConsumer(backlog); }), 2035);
        QCOMPARE(reasonOf([&] { bob.createBrowser(backlog).begin(); }), 2035);
        QCOMPARE(next(ann.createSharedDurableConsumer(apples, "audit")), "kept");
        market.grant("bob", "TOPIC", "FRUIT", "RESUME");
        QCOMPARE(outcomeOf([&] { bob.createSharedDurableConsumer(apples, "audit"); }), "ok");
        market.grant("ann", "TOPIC", "FRUIT", "PUB");
        QCOMPARE(reasonOf([&] { ann.createSharedDurableConsumer(apples, "audit"); }), 2035);

        const jms::TemporaryQueue replies = ann.createTemporaryQueue();
        ann.createProducer(replies).send(ann.createTextMessage("mine"));
        QCOMPARE(reasonOf([&] { bob.createConsumer(jms::Queue{replies.getQueueName()}); }), 2035);
        QCOMPARE(next(ann.createConsumer(replies)), "mine");
    }

    void usersAreManagedBeforeTheFirstStartAndWhileRunning() {
        const TemporaryFolder folder;
        const std::string data = folder.path("data"), name = uniqueName();
        const auto succeeds = [](const Outcome& outcome) { return outcome.exitCode == 0 ? "ok" : outcome.describe(); };
        QCOMPARE(succeeds(runOrchard({"user", "add", "ann", "--group", "mqm", "--data", data}, "ann-secret\r\n")),
                 "ok");
        VERIFY_HAS(runOrchard({"user", "add", "ann", "--data", data}, "other\n").err, "already exists");
        VERIFY_HAS(runOrchard({"user", "add", "bob", "--data", data}, "\n").err, "1 to 1024 bytes");

        orchard::test::Process broker(orchard::test::orchardCommand(
            {"serve", name, "--port", "0", "--data", data, "--mqsc", folder.write("logins.mqsc", loginsOn)}));
        QVERIFY2(broker.waitForLines(1), broker.err().c_str());
        const std::string server = broker.lines()[0].substr(broker.lines()[0].rfind(' ') + 1);
        const jms::ConnectionFactory factory = with({}, {{"CONNECTIONNAMELIST", server}});
        QCOMPARE(connecting(as(factory, "ann")), "ok");
        VERIFY_HAS(runOrchard({"user", "list", "--data", data}).err, "leave out --data");
        VERIFY_HAS(runOrchard({"user", "list", "--server", server}).err, "2035");

        // Its own system user needs no login on the local socket, and an administrator none of its records.
        QCOMPARE(succeeds(runOrchard({"user", "add", "bob", "--group", "mqm", "--qmgr", name}, "bob-secret")), "ok");
        const jms::Session bob = as(factory, "bob").createConnection().createSession();
        const auto asAnn = [&](Arguments arguments, std::string_view input = {}) {
            arguments.insert(arguments.end(), {"--server", server, "--user", "ann"});
            return runWithPassword(orchard::test::orchardCommand(arguments), "ann-secret", input);
        };
        QCOMPARE(succeeds(asAnn({"user", "password", "bob"}, "new one\n")), "ok");
        VERIFY_HAS(connecting(as(factory, "bob")), "2035");
        QCOMPARE(connecting(as(factory, "bob", "new one")), "ok");
        QCOMPARE(succeeds(asAnn({"user", "groups", "bob", "a", "b"})), "ok");
        QCOMPARE(asAnn({"user", "list"}).out, "ann mqm\nbob a b\n");
        QCOMPARE(succeeds(asAnn({"user", "remove", "bob"})), "ok");
        QVERIFY(waitUntil([&] { return reasonOf([&] { bob.createTemporaryQueue(); }) != 2035; }));
        QCOMPARE(broker.stop().exitCode, 0);
        QCOMPARE(runOrchard({"user", "list", "--data", data}).out, "ann mqm\n");
    }

    void theDeveloperUserIsCheckedIfItHasAPassword() {
        const auto onAppChannel = [](const BrokerProcess& broker) {
            return with(broker.connectionFactory(), {{"CHANNEL", "DEV.APP.SVRCONN"}});
        };
        qunsetenv("MQ_APP_PASSWORD");
        const BrokerProcess open({"--dev"});
        QCOMPARE(connecting(as(onAppChannel(open), "app", "anything")), "ok");
        qputenv("MQ_APP_PASSWORD", "app-secret");
        const BrokerProcess checked({"--dev"});
        qunsetenv("MQ_APP_PASSWORD");
        sendAll(as(onAppChannel(checked), "app"), jms::Queue{"DEV.QUEUE.1"}, {"x"});
        VERIFY_HAS(connecting(as(onAppChannel(checked), "app", "anything")), "2035");
        VERIFY_HAS(connecting(as(onAppChannel(checked), "other")), "2035");
        VERIFY_HAS(connecting(onAppChannel(checked)), "2035");
        QCOMPARE(connecting(checked.connectionFactory()), "ok");
    }

    void theDeveloperChannelRunsAsApp() {
        qunsetenv("MQ_APP_PASSWORD");
        BrokerProcess broker({"--dev"});
        const auto factory = [&] {
            return with(broker.connectionFactory(),
                        {{"CHANNEL", "DEV.APP.SVRCONN"}, {"TEMPMODEL", "DEV.APP.MODEL.QUEUE"}});
        };
        {
            const jms::JMSContext context = factory().createContext();
            for (const jms::Destination& destination : std::initializer_list<jms::Destination>{
                     context.createTemporaryQueue(), jms::Queue{"DEV.QUEUE.1"}, jms::Topic{"any/topic"}}) {
                const auto consumer = context.createConsumer(destination);
                context.createProducer().send(destination, "x");
                QCOMPARE(consumer.receive(patience)->getStringProperty("JMSXUserID"), "app");
            }
        }
        VERIFY_HAS(run(broker.client({"mqsc", "--channel", "DEV.APP.SVRCONN"}), "ALTER QMGR DESCR('a')").out, "app");

        // Switching authentication on leaves no door open that nobody asked for.
        broker.runMqsc(userCommand("app") + "SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') " +
                       "MCAUSER('mqm')\nDEFINE AUTHINFO(LOGIN) AUTHTYPE(IDPWOS) CHCKCLNT(OPTIONAL)\n" +
                       "ALTER QMGR CONNAUTH(LOGIN)");
        broker.restart();
        VERIFY_HAS(connecting(factory()), "2035");
        QCOMPARE(connecting(as(factory(), "app")), "ok");
        broker.runMqsc("SET CHLAUTH(DEV.APP.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL)");
        QCOMPARE(connecting(factory()), "ok");
    }

    void theDeveloperAdministratorIsCheckedIfItHasAPassword() {
        qputenv("MQ_APP_PASSWORD", "app-secret");
        qputenv("MQ_ADMIN_PASSWORD", "admin-secret");
        BrokerProcess broker({"--dev"});
        qunsetenv("MQ_APP_PASSWORD");
        qunsetenv("MQ_ADMIN_PASSWORD");
        QVERIFY(broker.process().waitForErr("other channels and the console ask for no login"));
        const jms::ConnectionFactory factory = with(broker.connectionFactory(), {{"CHANNEL", "DEV.ADMIN.SVRCONN"}});
        for (const auto& refused : {factory, as(factory, "admin", "guess"), as(factory, "app"), as(factory, "mqm")}) {
            VERIFY_HAS(connecting(refused), "2035");
        }
        const Outcome outcome = runWithPassword(
            broker.client({"mqsc", "--channel", "DEV.ADMIN.SVRCONN", "--user", "admin"}), "admin-secret", loginsOn);
        QVERIFY2(outcome.exitCode == 0, outcome.describe().c_str());
    }

    void aStoppedChannelStaysStopped() {
        BrokerProcess broker;
        const jms::ConnectionFactory factory = with(broker.connectionFactory(), {{"CHANNEL", "APP"}});
        const std::string define = "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n";
        broker.runMqsc(define);
        for (const std::string& opening :
             Arguments{"START CHANNEL(APP)", "STOP CHANNEL(APP) STATUS(INACTIVE)", "DELETE CHANNEL(APP)\n" + define}) {
            broker.runMqsc("STOP CHANNEL(APP)");
            broker.restart();
            VERIFY_HAS(connecting(factory), "channel APP is stopped");
            VERIFY_HAS(broker.runMqsc("DISPLAY CHSTATUS(APP)"), "STOPPED");
            QVERIFY(broker.process().waitForErr("until START CHANNEL"));
            broker.runMqsc(opening);
            broker.restart();
            QCOMPARE(connecting(factory), "ok");
        }
    }

    /// In a network of its own, where 192.0.2.1 is this machine but not loopback.
    void otherAddressesNeedAuthenticationAndTlsOrInsecure() {
        if (orchard::test::run({{"unshare", "-rn", "ip", "link", "set", "lo", "up"}}).exitCode != 0) {
            QSKIP("This needs unshare and ip.");
        }
        const TemporaryFolder folder;
        folder.write("logins.mqsc", userCommand("ann", "mqm") + loginsOn);
        const Certificate issuer(folder, "ca", {});
        const Certificate own(folder, "tls", {.issuer = &issuer, .alternativeNames = "IP:192.0.2.1"});
        folder.write("tls.json", "{\"F\": {\"type\": \"CF\", \"HOSTNAME\": \"192.0.2.1\", \"SSLCAFILE\": \"ca.crt\"}}");
        const std::string script = R"sh(
ip link set lo up && ip address add 192.0.2.1/32 dev lo || exit
o=$0; export ORCHARD_PASSWORD=ann-secret
start() { rm -f out; mkfifo out; "$o" serve --bind 192.0.2.1 "$@" >out & read -r line <out; }
ping() { echo 'PING QMGR' | "$o" mqsc "$@" >&2; echo $?; }
ask() { ping --server 192.0.2.1:1414 "$@"; }
askSafely() { ping --directory tls.json --factory F "$@"; }
"$o" serve --bind 192.0.2.1; echo $?
start --insecure; ask; kill $!; wait
start --insecure --mqsc logins.mqsc; ask; ask --user ann; kill $!; wait
start; ask --user ann
echo "ALTER QMGR SSLKEYR('$PWD')" | "$o" mqsc >/dev/null; ask --user ann; askSafely; askSafely --user ann
echo "ALTER QMGR CONNAUTH(' ')" | "$o" mqsc >/dev/null; ask; askSafely
echo "DEFINE LISTENER(L) PORT(1500) IPADDR('0.0.0.0')
START LISTENER(L)" | "$o" mqsc >/dev/null; echo $?
kill $!; wait)sh";
        const std::string orchard = orchard::test::orchardCommand({}).arguments.front();
        const Outcome outcome =
            orchard::test::run({{"unshare", "-rn", "sh", "-c", script, orchard}, {}, folder.path()});
        QVERIFY2(outcome.out == "1\n0\n20\n0\n20\n20\n20\n0\n20\n20\n10\n", outcome.describe().c_str());
        VERIFY_HAS(outcome.err, "--insecure");
        VERIFY_HAS(outcome.err, "no client beyond loopback can use 192.0.2.1:1414");
        // The channel is refused in answer to the first segment, which holds no password.
        QCOMPARE(occurrences(outcome.err, "refused the channel SYSTEM.DEF.SVRCONN: queue manager QM1 requires TLS"), 2);
    }
};

QTEST_GUILESS_MAIN(LoginTest)
#include "login_test.moc"
