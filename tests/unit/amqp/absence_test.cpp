#include <mq/connect.hpp>

#include <QTest>

using namespace orchard;

// Stands in for the one provider that is always there.
std::unique_ptr<api::ProviderConnection> mq::connect(const api::Settings&, api::ConnectionEvents&) {
    return nullptr;
}

class AbsenceTest : public QObject {
    Q_OBJECT

private slots:
    void aFactoryThatAsksForAmqpIsToldWhatToInstall() {
        struct : api::ConnectionEvents {
            void connectionLost() override {}
            void connectionRestored() override {}
            void connectionFailed(std::exception_ptr) override {}
        } events;
        try {
            api::findProvider("amqp")({}, events);
            QFAIL("nothing was thrown");
        } catch (const jms::JMSException& error) {
            QCOMPARE(error.reason(), 2298);
            QVERIFY2(QString{error.what()}.contains("no PROVIDER amqp: install Qpid Proton"), error.what());
        }
    }
};

QTEST_GUILESS_MAIN(AbsenceTest)
#include "absence_test.moc"
