#include "fixture.hpp"

#include <support/certificates.hpp>
#include <support/process.hpp>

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

    /// Runs the `openssl` command in the folder.
    void openssl(const std::string& arguments) const {
        const auto outcome =
            orchard::test::run({.arguments = {"sh", "-c", "openssl " + arguments}, .folder = folder.path()});
        if (outcome.exitCode != 0) {
            throw std::runtime_error(outcome.describe());
        }
    }

    std::string refreshing(const std::string& settings) {
        return outcomeOf([&] { broker.runMqsc("ALTER QMGR " + settings + "\nREFRESH SECURITY TYPE(SSL)"); });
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

    void aSerialNumberIsTheCertificatesOwn() {
        Site site;
        const Certificate stolen(site.folder, "stolen", {.issuer = &site.ca, .serial = 0x9A0B1C});
        const Certificate posing(site.folder, "posing",
                                 {.issuer = &site.ca, .attributes = {{"serialNumber", "9A0B1C"}}});
        site.broker.runMqsc("ALTER CHANNEL(MUTUAL) SSLPEER('SERIALNUMBER=00:9A:0B:1C')");
        QCOMPARE(connecting(site.presenting(stolen)), "ok");
        VERIFY_HAS(connecting(site.presenting(posing)), "2399");
        site.broker.runMqsc("SET CHLAUTH(TLS) TYPE(SSLPEERMAP) SSLPEER('SERIALNUMBER=9a0b1c') USERSRC(NOACCESS)");
        VERIFY_HAS(connecting(site.presenting(stolen, "TLS")), "2035");
        QCOMPARE(connecting(site.presenting(posing, "TLS")), "ok");

        site.serve("numbered", {.issuer = &site.ca, .serial = 0x0102});
        QCOMPARE(connecting(with(site.factory(), {{"SSLPEERNAME", "SERIALNUMBER=01:02"}})), "ok");
        VERIFY_HAS(connecting(with(site.factory(), {{"SSLPEERNAME", "SERIALNUMBER=02"}})), "SERIALNUMBER=01:02, but");
    }

    void aSecondCommonNameNeitherAdmitsNorEscapesABlock() {
        Site site;
        const Certificate twice(site.folder, "payroll", {.issuer = &site.ca, .attributes = {{"CN", "eve"}}});
        VERIFY_HAS(connecting(site.presenting(twice)), "2399");
        site.broker.runMqsc(R"(SET CHLAUTH(TLS) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)
SET CHLAUTH(TLS) TYPE(SSLPEERMAP) SSLPEER('CN=payroll') USERSRC(CHANNEL))");
        VERIFY_HAS(connecting(site.presenting(twice, "TLS")), "2035");
        site.broker.runMqsc("SET CHLAUTH(TLS) TYPE(SSLPEERMAP) SSLPEER('O=Acme*') USERSRC(CHANNEL)");
        QCOMPARE(connecting(site.presenting(twice, "TLS")), "ok");
        site.broker.runMqsc("SET CHLAUTH(TLS) TYPE(SSLPEERMAP) SSLPEER('CN=eve') USERSRC(NOACCESS)");
        VERIFY_HAS(connecting(site.presenting(twice, "TLS")), "2035");
        VERIFY_HAS(outcomeOf([&] { site.broker.runMqsc("ALTER CHANNEL(TLS) SSLPEER('CN=a,CN=b')"); }), "given twice");
    }

    void everyAttributeOfIbmsListIsMatched() {
        const std::pair<std::string, std::string> names[] = {{"MAIL", "emailAddress"},
                                                             {"USERID", "UID"},
                                                             {"T", "title"},
                                                             {"OU", "OU"},
                                                             {"DC", "DC"},
                                                             {"STREET", "street"},
                                                             {"L", "L"},
                                                             {"SP", "ST"},
                                                             {"PC", "postalCode"},
                                                             {"C", "C"},
                                                             {"UNSTRUCTUREDNAME", "unstructuredName"},
                                                             {"UNSTRUCTUREDADDRESS", "unstructuredAddress"},
                                                             {"DNQ", "dnQualifier"}};
        Site site;
        Certificate::Terms terms{.issuer = &site.ca};
        for (const auto& [ibms, openssls] : names) {
            terms.attributes.emplace_back(openssls, "GB");
        }
        site.serve("full", terms);
        for (const auto& [ibms, openssls] : names) {
            QCOMPARE(connecting(with(site.factory(), {{"SSLPEERNAME", ibms + "=gb"}})), "ok");
            VERIFY_HAS(connecting(with(site.factory(), {{"SSLPEERNAME", ibms + "=fr"}})), "but SSLPEERNAME is");
        }
    }

    void aClientReadsEachFormat() {
        const Site site;
        const Certificate client(site.folder, "payroll", {.issuer = &site.ca});
        site.openssl("x509 -in ca.crt -outform DER -out ca.der");
        site.openssl("x509 -in payroll.crt -outform DER -out payroll.der");
        site.openssl("pkey -in payroll.key -outform DER -out key.der");
        site.openssl("pkcs8 -topk8 -in payroll.key -passout pass:sesame -out locked.pem");
        site.openssl("pkcs8 -topk8 -in payroll.key -passout pass:sesame -outform DER -out locked.der");
        site.openssl("pkcs12 -export -nokeys -in ca.crt -passout pass: -out trust.p12");
        site.openssl("pkcs12 -export -in payroll.crt -inkey payroll.key -passout pass: -out open.p12");
        site.openssl(
            "pkcs12 -export -in payroll.crt -inkey payroll.key -certfile ca.crt -passout pass:sesame -out all.pfx");
        const auto using_ = [&](const char* trusted, const char* own, const char* key, const char* password) {
            return connecting(with(site.factory("MUTUAL"), {{"SSLCAFILE", site.folder.path(trusted)},
                                                            {"SSLCERTFILE", site.folder.path(own)},
                                                            {"SSLKEYFILE", *key != 0 ? site.folder.path(key) : ""},
                                                            {"SSLKEYPASSWORD", password}}));
        };
        QCOMPARE(using_("ca.der", "payroll.der", "key.der", ""), "ok");
        QCOMPARE(using_("trust.p12", "open.p12", "", ""), "ok");
        QCOMPARE(using_("all.pfx", "all.pfx", "", "sesame"), "ok");
        for (const auto& [own, key] :
             {std::pair{"all.pfx", ""}, {"payroll.crt", "locked.pem"}, {"payroll.der", "locked.der"}}) {
            QCOMPARE(using_("trust.p12", own, key, "sesame"), "ok");
            VERIFY_HAS(using_("ca.crt", own, key, ""), "needs a password; give it in SSLKEYPASSWORD");
            VERIFY_HAS(using_("ca.crt", own, key, "wrong"), "the password in SSLKEYPASSWORD does not open");
        }
        VERIFY_HAS(using_("ca.crt", "trust.p12", "", ""), "holds no private key");
        VERIFY_HAS(using_("key.der", "open.p12", "", ""), "holds no certificate");
        site.openssl("pkcs12 -export -legacy -in payroll.crt -inkey payroll.key -passout pass:sesame -out old.p12");
        VERIFY_HAS(using_("ca.crt", "old.p12", "", "sesame"), "openssl pkcs12 -legacy");
    }

    void aQueueManagerReadsEachFormat() {
        Site site;
        const Certificate client(site.folder, "payroll", {.issuer = &site.ca});
        const auto serving = [&](const std::string& name, const std::string& settings) {
            const std::string outcome = site.refreshing(settings);
            return outcome != "ok" ? outcome
                                   : connecting(with(site.presenting(client), {{"SSLPEERNAME", "CN=" + name}}));
        };
        const Certificate binary(site.folder, "binary", {.issuer = &site.ca});
        site.openssl("x509 -in binary.crt -outform DER -out der.crt");
        site.openssl("pkey -in binary.key -outform DER -out der.key");
        QCOMPARE(serving("binary", "CERTLABL('der')"), "ok");

        const Certificate stored(site.folder, "stored", {.issuer = &site.ca});
        site.openssl("pkcs12 -export -in stored.crt -inkey stored.key -certfile ca.crt -name qm1 -passout pass:sesame "
                     "-out key.p12");
        VERIFY_HAS(site.refreshing("CERTLABL('key')"), "give it in the file " + site.folder.path("key.pass"));
        site.folder.write("key.pass", "sesame\r\n");
        QCOMPARE(serving("stored", "CERTLABL('key')"), "ok");
        QCOMPARE(serving("stored", "CERTLABL(' ') SSLKEYR('" + site.folder.path("key.p12") + "')"), "ok");
        QCOMPARE(serving("stored", "CERTLABL('qm1') SSLKEYR('" + site.folder.path("key") + "')"), "ok");
        VERIFY_HAS(connecting(site.presenting({site.folder, "payday", {.issuer = &site.stranger}})), "does not trust");
        VERIFY_HAS(site.refreshing("CERTLABL('qm2')"), "its label is 'qm1', not 'qm2'");
    }

    void otherKeyStoresAreNamed() {
        using namespace std::string_literals;
        Site site;
        const std::pair<std::string, const char*> stores[] = {
            {site.folder.write("store.jks", "\xFE\xED\xFE\xED\0\0\0\2\0\0\0\0"s), "keytool -importkeystore"},
            {site.folder.write("store.jceks", "\xCE\xCE\xCE\xCE\0\0\0\2\0\0\0\0"s), "keytool -importkeystore"},
            {site.folder.write("key.kdb", "7H\4\2\0\0\0\0"s), "CMS key database"},
            {site.folder.write("empty", ""), "it is empty"}};
        for (const auto& [path, cause] : stores) {
            VERIFY_HAS(connecting(with(site.factory(), {{"SSLCAFILE", path}})), cause);
            VERIFY_HAS(connecting(with(site.factory(), {{"SSLCERTFILE", path}})), cause);
            VERIFY_HAS(site.refreshing("SSLKEYR('" + path + "')"), cause);
        }
        VERIFY_HAS(site.refreshing("SSLKEYR('" + site.folder.path("key") + "')"), "CMS key database");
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
