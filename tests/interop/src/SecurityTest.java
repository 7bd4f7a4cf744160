import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.jakarta.jms.MQQueue;
import jakarta.jms.*;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins, authority and TLS. */
class SecurityTest extends Fixture {
    private static final String PASSWORD = "a pässword of some length";
    private static final String SUITE = "TLS_AES_256_GCM_SHA384";

    @TempDir static Path keys;
    private static String passwordHash;

    private static List<String> run(String input, String... command) throws Exception {
        try (Child child = new Child(List.of(command), Map.of())) {
            return child.finish(input);
        }
    }

    private static String key(String file) {
        return keys.resolve(file).toString();
    }

    private static void makeCertificate(String stem, String subject) throws Exception {
        run("", "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", subject, "-keyout",
            key(stem + ".key"), "-out", key(stem + ".crt"));
    }

    @BeforeAll
    static void makeSecrets() throws Exception {
        passwordHash = run(PASSWORD + "\n", Child.program("orchard"), "user", "hash").get(0);
        makeCertificate("tls", "/O=Acme/CN=QM1");
        // The client's certificate is its own issuer.
        makeCertificate("ca", "/O=Acme/CN=payroll");
        run("", "openssl", "pkcs12", "-export", "-in", key("ca.crt"), "-inkey", key("ca.key"), "-out",
            key("client.p12"), "-passout", "pass:secret");
    }

    private void requireLogins() throws Exception {
        broker.mqsc("""
            SET USER('pricing') PWHASH('%s')
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('pricing') AUTHADD(CONNECT, INQ)
            SET AUTHREC PROFILE(Q1) OBJTYPE(QUEUE) PRINCIPAL('pricing') AUTHADD(PUT, GET, INQ)
            DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')
            SET AUTHREC PROFILE(FRUIT) OBJTYPE(TOPIC) PRINCIPAL('pricing') AUTHADD(PUB, SUB)
            DEFINE AUTHINFO(LOGINS) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED) FAILDLAY(0)
            ALTER QMGR CONNAUTH(LOGINS)
            """.formatted(passwordHash));
    }

    private void requireTls(String channelAttributes) throws Exception {
        broker.mqsc("""
            ALTER QMGR SSLKEYR('%s')
            ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) %s
            """.formatted(keys, channelAttributes));
    }

    private void useTls(String suite, boolean withCertificate) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (InputStream file = Files.newInputStream(keys.resolve("tls.crt"))) {
            trusted.setCertificateEntry("broker", CertificateFactory.getInstance("X.509").generateCertificate(file));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        char[] secret = "secret".toCharArray();
        own.init(KeyStore.getInstance(keys.resolve("client.p12").toFile(), secret), secret);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(withCertificate ? own.getKeyManagers() : null, trust.getTrustManagers(), null);
        factory.setSSLSocketFactory(context.getSocketFactory());
        factory.setSSLCipherSuite(suite);
    }

    private void expectToWork(Connection connection) throws JMSException {
        closeLater(connection).start();
        Session session = connection.createSession();
        String text = "x".repeat(100_000);
        send(session, queue, text);
        expectOnly(session.createConsumer(queue), text);
    }

    @Test
    void aLoginNamesTheUserAndLimitsItsAuthority() throws Exception {
        requireLogins();
        Connection connection = closeLater(factory.createConnection("pricing", PASSWORD));
        connection.start();
        Session session = connection.createSession();
        for (Destination destination : List.<Destination>of(queue, topic)) {
            MessageConsumer consumer = session.createConsumer(destination);
            send(session, destination, "signed");
            assertEquals("pricing", next(consumer).getStringProperty("JMSXUserID").trim());
        }
        expectReason(2035, () -> send(session, new MQQueue("Q2"), "forbidden"));
        expectReason(2035, () -> session.createConsumer(session.createTopic("Price/#")));
    }

    @Test
    void thePolicyQueueOfADumpNeedsNoAuthority() throws Exception {
        broker.mqsc("DEFINE QLOCAL(SYSTEM.PROTECTION.POLICY.QUEUE)");
        expectToWork(factory.createConnection());
        requireLogins();
        expectToWork(factory.createConnection("pricing", PASSWORD));
    }

    @Test
    void aChannelOrLoginThatCannotBeServedLetsNobodyIn() throws Exception {
        broker.mqsc("ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) SCYEXIT(GUARD)");
        assertThrows(JMSException.class, factory::createConnection);
        broker.mqsc("""
            ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) SCYEXIT(' ')
            DEFINE AUTHINFO(DIRECTORY) AUTHTYPE(IDPWLDAP) CHCKCLNT(OPTIONAL) FAILDLAY(0)
            ALTER QMGR CONNAUTH(DIRECTORY)""");
        expectReason(2035, factory::createConnection);
    }

    @Test
    void aWrongOrMissingLoginIsRefused() throws Exception {
        requireLogins();
        assertEquals(2035, reasonOf(assertThrows(JMSSecurityException.class,
                                                 () -> factory.createConnection("pricing", "wrong"))));
        expectReason(2035, factory::createConnection);
    }

    @ParameterizedTest
    @ValueSource(strings = {SUITE, "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "*TLS12ORHIGHER"})
    void tlsWithTheBrokersCertificateChecked(String suite) throws Exception {
        requireTls("SSLCAUTH(OPTIONAL)");
        useTls(suite, false);
        factory.setSSLPeerName("CN=QM1, O=Acme");
        expectToWork(factory.createConnection());
    }

    @Test
    void aLoginOverTls() throws Exception {
        requireTls("SSLCAUTH(OPTIONAL)");
        requireLogins();
        useTls(SUITE, false);
        expectToWork(factory.createConnection("pricing", PASSWORD));
    }

    @Test
    void aChannelMayRequireTlsAndAClientCertificate() throws Exception {
        requireTls("SSLCAUTH(REQUIRED) SSLPEER('CN=payroll')");
        expectReason(2397, factory::createConnection);
        useTls(SUITE, false);
        assertThrows(JMSException.class, factory::createConnection);
        useTls(SUITE, true);
        expectToWork(factory.createConnection());
    }
}
