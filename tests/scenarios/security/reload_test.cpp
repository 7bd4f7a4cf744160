// What SIGHUP does to `orchard serve`.

#include "fixture.hpp"

#include <support/broker_process.hpp>
#include <support/certificates.hpp>

class ReloadTest : public QObject {
    Q_OBJECT

private slots:
    void aHangUpReloadsTheCertificatesAndEndsNothing() {
        const orchard::test::TemporaryFolder folder;
        const Certificate oldIssuer(folder, "old", {}), newIssuer(folder, "new", {});
        const Certificate first(folder, "tls", {.issuer = &oldIssuer});
        orchard::test::BrokerProcess broker;
        const auto hangUp = [&broker](const char* entry) {
            broker.process().signal(SIGHUP);
            return broker.process().waitForErr(entry);
        };
        const auto trusting = [&broker](const Certificate& issuer) {
            return with(broker.connectionFactory(), {{"SSLCAFILE", issuer.file}});
        };
        QVERIFY(hangUp("nothing to reload"));
        broker.runMqsc("DEFINE QLOCAL(Q)\nALTER QMGR SSLKEYR('" + folder.path() + "')");
        const jms::JMSContext early = trusting(oldIssuer).createContext();

        const Certificate renewed(folder, "tls", {.issuer = &newIssuer});
        VERIFY_HAS(connecting(trusting(newIssuer)), "is not trusted");
        QVERIFY(hangUp("reloaded the certificates"));
        QCOMPARE(connecting(trusting(newIssuer)), "ok");

        folder.write("tls.key", "half written");
        QVERIFY(hangUp("the certificates stay as they were"));
        QCOMPARE(connecting(trusting(newIssuer)), "ok");
        early.createProducer().send(jms::Queue{"Q"}, "still here");
        early.close();
        QCOMPARE(broker.stop().exitCode, 0);
    }
};

QTEST_GUILESS_MAIN(ReloadTest)
#include "reload_test.moc"
