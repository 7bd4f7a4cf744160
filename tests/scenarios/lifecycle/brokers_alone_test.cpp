#include "twenty_brokers.hpp"

class BrokersAloneTest : public QObject {
    Q_OBJECT

private slots:
    void twentyBrokersNeedNoApplication() {
        QVERIFY(QCoreApplication::instance() == nullptr);
        verifyTwentyBrokers();
    }
};

QTEST_APPLESS_MAIN(BrokersAloneTest)
#include "brokers_alone_test.moc"
