#include "fixture.hpp"

#include <support/certificates.hpp>

#include <filesystem>

namespace {

/// A broker with a certificate from `ca`, and channels that ask for more and more.
struct Site {
    Site() {
        broker.runMqsc("ALTER QMGR SSLKEYR('" + folder.path() + R"(')
DEFINE QLOCAL(Q)
DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)
DEFINE CHANNEL(MUTUAL) CHLTYPE(SVRCONN) SSLCIPH(ANY) SSLPEER('CN=pay*, O="Acme, Inc"'))");
    }

    jms::ConnectionFactory factory(const char* channel = "TLS") const {
        return with(broker.connectionFactory(), {{"CHANNEL", channel}, {"SSLCAFILE", ca.file}});
    }

    jms::ConnectionFactory presenting(const Certificate& own, const char* channel = "MUTUAL") const {
        return with(factory(channel), {{"SSLCERTFILE", own.file}, {"SSLKEYFILE", own.keyFile}});
    }

    void serve(const std::string& label, const Certificate::Terms& terms) {
        const Certificate made(folder, label, terms);
        broker.runMqsc("ALTER QMGR CERTLABL('" + label + "')");
    }

    orchard::test::TemporaryFolder folder;
    Certificate ca{folder, "ca", {}};
    Certificate stranger{folder, "stranger", {}};
    Certificate own{folder, "tls", {.issuer = &ca}};
    orchard::EmbeddedBroker broker;
};

} // namespace

class TlsTest : public QObject {
    Q_OBJECT

private slots:
    void carriesMessagesOfEverySize_data() {
        QTest::addColumn<QString>("suite");
        for (const char* suite :
             {"*TLS12", "*TLS13", "TLS_CHACHA20_POLY1305_SHA256", "SSL_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}) {
            QTest::newRow(suite) << suite;
        }
    }

    void carriesMessagesOfEverySize() {
        QFETCH(QString, suite);
        Site site;
        const jms::ConnectionFactory factory = with(site.factory(), {{"SSLCIPHERSUITE", suite.toStdString()}});
        // Around the size of a record, and then more than the sockets hold, so that writes have to wait.
        Texts bodies = numbers(0, 200);
        for (const std::size_t size : {4000, 15'500, 16'384, 16'385, 40'000, 3'000'000, 4'000'000, 4'000'001}) {
            bodies.emplace_back(size, static_cast<char>('a' + size % 26));
        }
        sendAll(factory, jms::Queue{"Q"}, bodies);
        const jms::Connection connection = factory.createConnection();
        connection.start();
        const jms::MessageConsumer consumer =
            connection.createSession().createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        for (const std::string& body : bodies) {
            QVERIFY(next(consumer) == body);
        }
    }

    void saysWhatIsWrongWithTheBrokersCertificate() {
        Site site;
        site.serve("old", {.issuer = &site.ca, .daysLeft = -1});
        VERIFY_HAS(connecting(site.factory()), "has expired (2393");
        site.serve("forged", {.issuer = &site.stranger});
        VERIFY_HAS(connecting(site.factory()), "is not trusted");
        site.serve("elsewhere", {.issuer = &site.ca, .alternativeNames = "DNS:other.invalid"});
        VERIFY_HAS(connecting(site.factory()), "another host name");
        VERIFY_HAS(connecting(with(site.factory(), {{"HOSTNAME", "localhost"}})), "another host name than localhost");
        site.serve("named", {.issuer = &site.ca, .alternativeNames = "DNS:localhost"});
        QCOMPARE(connecting(with(site.factory(), {{"HOSTNAME", "localhost"}})), "ok");
        VERIFY_HAS(connecting(with(site.factory(), {{"HOSTNAME", "127.0.0.1"}})), "another host name");
    }

    void checksThePeerName() {
        const Site site;
        QCOMPARE(connecting(with(site.factory(), {{"SSLPEERNAME", "CN=tl*, O=Acme*"}})), "ok");
        VERIFY_HAS(connecting(with(site.factory(), {{"SSLPEERNAME", "CN=other"}})), "is for CN=tls,O=Acme\\, Inc");
        VERIFY_HAS(connecting(with(site.factory(), {{"SSLPEERNAME", "tls"}})), "2399");
    }

    void anySettingTurnsTlsOnAndNothingFallsBack() {
        Site site;
        site.broker.runMqsc("ALTER QMGR SSLKEYR(' ')");
        const jms::ConnectionFactory plain = site.broker.connectionFactory();
        QCOMPARE(connecting(plain), "ok");
        VERIFY_HAS(connecting(with(plain, {{"SSLCAFILE", site.ca.file}})), "has no certificate");
        VERIFY_HAS(connecting(with(plain, {{"SSLCIPHERSUITE", "*ANY"}})), "has no certificate");
        VERIFY_HAS(connecting(with(plain, {{"SSLPEERNAME", "CN=*"}})), "has no certificate");
        VERIFY_HAS(connecting(with(plain, {{"SSLCERTFILE", site.own.file}})), "private key");
        VERIFY_HAS(connecting(with(plain, {{"SSLKEYFILE", site.own.keyFile}})), "needs its certificate");
        VERIFY_HAS(connecting(with(plain, {{"SSLCAFILE", site.folder.path("none")}})), "No such file");
        VERIFY_HAS(connecting(with(plain, {{"SSLCERTFILE", site.own.file}, {"SSLKEYFILE", site.ca.keyFile}})),
                   "mismatch");
        VERIFY_HAS(connecting(with(plain, {{"SSLCIPHERSUITE", "SSL_RSA_WITH_RC4_128_MD5"}})), "2400");
        VERIFY_HAS(connecting(with(plain, {{"CHANNEL", "TLS"}})), "requires TLS");
    }

    void aChannelHoldsClientsToItsCipher() {
        Site site;
        const auto using_ = [&](const char* suite) {
            return connecting(with(site.factory(), {{"SSLCIPHERSUITE", suite}}));
        };
        site.broker.runMqsc("ALTER CHANNEL(TLS) SSLCIPH(ANY_TLS13)");
        QCOMPARE(using_("*ANY"), "ok");
        VERIFY_HAS(using_("*TLS12"), "2400");
        site.broker.runMqsc("ALTER CHANNEL(TLS) SSLCIPH(ECDHE_ECDSA_AES_256_GCM_SHA384)");
        QCOMPARE(using_("TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"), "ok");
        VERIFY_HAS(using_("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"), "2400");
    }

    void checksClientCertificates() {
        const Site site;
        for (const char* version : {"*TLS12", "*TLS13"}) {
            const auto presenting = [&](const char* name, const Certificate::Terms& terms) {
                return connecting(with(site.presenting({site.folder, name, terms}), {{"SSLCIPHERSUITE", version}}));
            };
            QCOMPARE(presenting("payroll", {.issuer = &site.ca}), "ok");
            VERIFY_HAS(presenting("shop", {.issuer = &site.ca}), "2399");
            VERIFY_HAS(presenting("payroll", {.issuer = &site.ca, .daysLeft = -1}), "our certificate has expired");
            VERIFY_HAS(presenting("payroll", {.issuer = &site.stranger}), "does not trust our certificate");
        }
        VERIFY_HAS(connecting(site.factory("MUTUAL")), "requires a client certificate");
    }

    void aCertificateCanStandForAUser() {
        Site site;
        site.broker.runMqsc(R"(ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)
SET CHLAUTH(TLS) TYPE(SSLPEERMAP) SSLPEER('CN=payroll') SSLCERTI('CN=ca') MCAUSER('pay')
SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('pay') AUTHADD(CONNECT)
SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('pay') AUTHADD(PUT, GET))");
        VERIFY_HAS(connecting(site.presenting({site.folder, "shop", {.issuer = &site.ca}}, "TLS")), "2035");
        const jms::JMSContext context =
            site.presenting({site.folder, "payroll", {.issuer = &site.ca}}, "TLS").createContext();
        context.createProducer().send(jms::Queue{"Q"}, "x");
        QCOMPARE(context.createConsumer(jms::Queue{"Q"}).receive(patience)->getStringProperty("JMSXUserID"), "pay");
    }

    void aRefreshTakesANewCertificateAndKeepsConnections() {
        Site site;
        const jms::JMSContext early = site.factory().createContext();
        const Certificate renewed(site.folder, "tls", {.issuer = &site.stranger});
        QCOMPARE(connecting(site.factory()), "ok");
        site.broker.runMqsc("REFRESH SECURITY TYPE(SSL)");
        VERIFY_HAS(connecting(site.factory()), "is not trusted");
        early.createProducer().send(jms::Queue{"Q"}, "still here");

        std::filesystem::remove(renewed.keyFile);
        VERIFY_HAS(outcomeOf([&] { site.broker.runMqsc("REFRESH SECURITY TYPE(SSL)"); }), "tls.key");
        QCOMPARE(connecting(with(site.factory(), {{"SSLCAFILE", site.stranger.file}})), "ok");
    }

    void reconnectsWithTlsAndItsLogin() {
        Site site;
        site.broker.runMqsc(userCommand("ann", "mqm") + "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
        const jms::JMSContext context =
            with(site.factory(), {{"CLIENTRECONNECTOPTIONS", "ANY"}}).createContext("ann", "ann-secret");
        const auto consumer = context.createConsumer(jms::Queue{"Q"});
        site.broker.restart();
        context.createProducer().send(jms::Queue{"Q"}, "after");
        QCOMPARE(consumer.receive(patience)->getStringProperty("JMSXUserID"), "ann");
    }
};

QTEST_GUILESS_MAIN(TlsTest)
#include "tls_test.moc"
