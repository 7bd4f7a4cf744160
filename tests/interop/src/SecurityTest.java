import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class SecurityTest extends Fixture {
    private static final String PASSWORD = "a password of more than twelve bytes";

    private static List<String> run(String input, String... command) throws Exception {
        try (Child child = new Child(List.of(command), Map.of())) {
            return child.finish(input);
        }
    }

    private Session sessionOfAnn() throws Exception {
        String hash = run(PASSWORD + "\n", Child.program("orchard"), "user", "hash").get(0);
        broker.mqsc("SET USER('ann') PWHASH('" + hash + "')\n" + """
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT, INQ)
            SET AUTHREC PROFILE(Q1) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT, GET, INQ)
            DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')
            SET AUTHREC PROFILE(FRUIT) OBJTYPE(TOPIC) PRINCIPAL('ann') AUTHADD(PUB, SUB)
            ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)""");
        factory.setBooleanProperty(WMQConstants.USER_AUTHENTICATION_MQCSP, true);
        Connection connection = closeLater(factory.createConnection("ann", PASSWORD));
        connection.start();
        return connection.createSession();
    }

    @Test
    void aUserHasJustItsAuthority() throws Exception {
        Session session = sessionOfAnn();
        for (Destination destination : List.<Destination>of(queue, topic)) {
            MessageConsumer consumer = session.createConsumer(destination);
            send(session, destination, "mine");
            assertEquals("ann", next(consumer).getStringProperty("JMSXUserID").trim());
        }
        expectReason(2035, () -> send(session, session.createQueue("Q2"), "not mine"));
        expectReason(2035, () -> session.createConsumer(session.createTopic("Price/#")));
        expectReason(2035, () -> factory.createConnection("ann", "wrong"));
        expectReason(2035, factory::createConnection);
    }

    @Test
    void logsInOverTls() throws Exception {
        run("", "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=QM1", "-keyout",
            folder.resolve("tls.key").toString(), "-out", folder.resolve("tls.crt").toString());
        broker.mqsc("ALTER QMGR SSLKEYR('" + folder + "')\n"
                    + "ALTER CHANNEL(JAVA.SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)");
        expectReason(2397, factory::createConnection);

        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null);
        try (InputStream pem = Files.newInputStream(folder.resolve("tls.crt"))) {
            trusted.setCertificateEntry("broker", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        factory.setSSLSocketFactory(context.getSocketFactory());
        factory.setSSLCipherSuite("*TLS12ORHIGHER");

        Session session = sessionOfAnn();
        send(session, queue, "x".repeat(100_000));
        expectOnly(session.createConsumer(queue), "x".repeat(100_000));
    }
}
