// What a substitution that comes out empty may and may not switch off.
#include "scratch.hpp"

#include <orchard/jndi/tools.hpp>

using namespace orchard::jms;
using namespace orchard::jndi;

class SafeguardsTest : public QObject {
    Q_OBJECT

    Scratch scratch;

    ConnectionFactory factoryWith(const QByteArray& property, const QByteArray& value) const {
        return scratch.open("{'cf': {'type': 'CF', '" + property + "': '" + value + "'}}")
            .lookup<ConnectionFactory>("cf");
    }

private slots:
    void initTestCase() {
        setenv("EMPTY", "", 1);
        setenv("BLANK", " ", 1);
        unsetenv("UNSET");
        scratch.write("empty", "\n");
    }

    void onlyADefaultMayLeaveItUnset_data() {
        QTest::addColumn<QByteArray>("property");
        for (const char* property :
             {"SSLCAFILE", "SSLCERTFILE", "SSLKEYFILE", "SSLKEYPASSWORD", "SSLCIPHERSUITE", "SSLPEERNAME", "CCDTURL",
              "USERID", "PASSWORD", "CLIENTID", "BROKERPUBQ", "ANCHORS"}) {
            QTest::newRow(property) << QByteArray{property};
        }
    }

    void onlyADefaultMayLeaveItUnset() {
        QFETCH(QByteArray, property);
        for (const char* value : {"${EMPTY}", "${UNSET:-${EMPTY}}", "${UNSET:-}${EMPTY}"}) {
            VERIFY_ERROR(factoryWith(property, value), property + ": the environment variable EMPTY is empty");
            const Report report = checkDirectory({scratch.path("d.json")});
            QCOMPARE(report.errors.size(), std::size_t{1});
            VERIFY_HOLDS(report.errors.front().c_str(), "or write ${EMPTY:-} if that is meant");
        }
        VERIFY_ERROR(factoryWith(property, "${file:empty}"), "/empty is empty, which would switch off");
        const std::string unset = ConnectionFactory{}.getProperty(property.toStdString());
        for (const char* value : {"", "${EMPTY:-}", "${UNSET:-}", "${UNSET:-${EMPTY:-}}"}) {
            QCOMPARE(factoryWith(property, value).getProperty(property.toStdString()), unset);
        }
    }

    void blanksAreEmptyExceptInAPassword() {
        VERIFY_ERROR(factoryWith("SSLCAFILE", "${BLANK}"), "BLANK is empty");
        VERIFY_ERROR(factoryWith("SSLCAFILE", "${BLANK:-ca.crt}"), "BLANK is empty");
        QCOMPARE(factoryWith("PASSWORD", "${BLANK}").getProperty("PASSWORD"), " ");
    }

    void aPartMayBeEmptyUnlessThatWidensAPattern() {
        QCOMPARE(factoryWith("CLIENTID", "app${EMPTY}").getProperty("CLIENTID"), "app");
        QVERIFY(!factoryWith("DESCRIPTION", "${EMPTY}").isPropertySet("DESCRIPTION"));
        VERIFY_ERROR(factoryWith("SSLPEERNAME", "CN=${EMPTY}*"), "EMPTY is empty");
    }

    void aTopicKeepsItsAnchor() {
        const auto directory =
            scratch.open("{'own': {'type': 'T', 'TOPIC': 'a', 'BROKERPUBQ': '${EMPTY}'},"
                         "'uri': {'type': 'T', 'TOPIC': 'topic://a?brokerPubQueue=${EMPTY}&priority=1'},"
                         "'part': {'type': 'T', 'TOPIC': 'topic://a${EMPTY}?brokerPubQueue=A${EMPTY}'}}");
        VERIFY_ERROR(directory.lookup<Topic>("own"), "switch off the anchor");
        VERIFY_ERROR(directory.lookup<Topic>("uri"), "switch off the anchor");
        QCOMPARE(directory.lookup<Topic>("part").toString(), "topic://a?brokerPubQueue=A");
    }

    void aValueThatIsReadAgainIsCheckedAgain() {
        for (const char* property : {"SSLCAFILE", "SSLPEERNAME", "PASSWORD"}) {
            scratch.write("rotated", "CN=a");
            const ConnectionFactory factory = factoryWith(property, "${file:rotated}");
            scratch.write("rotated", "");
            VERIFY_ERROR(factory.getProperty(property), "rotated is empty");
        }
    }
};

QTEST_GUILESS_MAIN(SafeguardsTest)
#include "safeguards_test.moc"
