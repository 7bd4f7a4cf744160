#include "twenty_brokers.hpp"

class BrokersInQtTest : public QObject {
    Q_OBJECT

private slots:
    void twentyBrokersShareTheHostsApplication() {
        const QCoreApplication* host = QCoreApplication::instance();
        QVERIFY(host != nullptr);
        verifyTwentyBrokers();
        QCOMPARE(QCoreApplication::instance(), host);
    }
};

QTEST_GUILESS_MAIN(BrokersInQtTest)
#include "brokers_in_qt_test.moc"
