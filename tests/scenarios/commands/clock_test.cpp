// A queue manager whose wall clock is stepped, while that of its clients is not.
#include <support/broker_process.hpp>
#include <support/checks.hpp>
#include <support/faketime.hpp>

#include <orchard/jms.hpp>

#include <QDateTime>

#include <filesystem>

using namespace orchard::test;
using namespace std::chrono_literals;
namespace jms = orchard::jms;
namespace fs = std::filesystem;

namespace {

class Site {
public:
    Site() { broker.runMqsc("DEFINE QLOCAL(Q)"); }

    /// Such as "-1h", from the true time.
    void setClock(const std::string& offset) const { fs::rename(folder_.write("next", offset), folder_.path("clock")); }

    jms::JMSContext connect(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge) const {
        jms::ConnectionFactory factory = broker.connectionFactory();
        factory.setProperty("REDELIVERYDELAY", 500);
        return factory.createContext(mode);
    }

    void send(const std::string& body, Duration delay = 0ms, Duration life = 0ms) const {
        connect().createProducer().setDeliveryDelay(delay).setTimeToLive(life).send(jms::Queue{"Q"}, body);
    }

    std::string take(Duration wait = patience) const {
        const std::optional<jms::Message> message = connect().createConsumer(jms::Queue{"Q"}).receive(wait);
        return message ? message->getBody<std::string>() : "(none)";
    }

    /// The value of one attribute.
    std::string display(const std::string& object, const std::string& attribute) const {
        const std::string report = run(broker.client({"mqsc", "-e"}), "DISPLAY " + object + ' ' + attribute).out;
        const std::size_t name = report.rfind(attribute + '(');
        const std::size_t start = name + attribute.size() + 1;
        return name != std::string::npos ? report.substr(start, report.find(')', start) - start) : "(none)";
    }

private:
    std::string wrapper() const {
        setClock("+0");
        const std::string path = folder_.write(
            "orchard", "#!/bin/sh\nexport LD_PRELOAD='" + findFaketime() + "' FAKETIME_TIMESTAMP_FILE='" +
                           folder_.path("clock") + "' FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 TZ=UTC\n" +
                           "exec '" + orchardCommand({}).arguments.front() + "' \"$@\"\n");
        fs::permissions(path, fs::perms::owner_all);
        return path;
    }

    TemporaryFolder folder_;

public:
    BrokerProcess broker{{}, wrapper()};
};

} // namespace

class ClockTest : public QObject {
    Q_OBJECT

    static void addSteps() {
        QTest::addColumn<QByteArray>("step");
        QTest::newRow("back") << QByteArray("-2h");
        QTest::newRow("forward") << QByteArray("+2h");
    }

private slots:
    void initTestCase() {
        if (findFaketime().empty()) {
            QSKIP("This needs the package libfaketime.");
        }
        if (isSanitized) {
            QSKIP("libfaketime cannot be loaded beside a sanitizer.");
        }
    }

    void whatIsDueSoonStillComes_data() { addSteps(); }
    void whatIsDueSoonStillComes() {
        QFETCH(QByteArray, step);
        Site site;
        site.broker.runMqsc("DEFINE QLOCAL(BRIEF)\nDEFINE SUB(IDLE) TOPICSTR('a') DESTCLAS(MANAGED) IDLETIME(2)");
        site.connect().createProducer().setTimeToLive(2s).send(jms::Queue{"BRIEF"}, "x");
        site.send("rested");
        const jms::JMSContext failing = site.connect(jms::SessionMode::Transacted);
        QVERIFY(failing.createConsumer(jms::Queue{"Q"}).receive(patience));
        failing.rollback();
        site.send("before", 2s);
        site.setClock(step.toStdString());

        QCOMPARE(site.take(), "rested");
        QCOMPARE(site.take(), "before");
        const auto start = std::chrono::steady_clock::now();
        site.send("after", 500ms);
        QCOMPARE(site.take(), "after");
        QVERIFY(std::chrono::steady_clock::now() - start >= 490ms);
        QVERIFY(waitUntil([&] { return site.display("QLOCAL(BRIEF)", "CURDEPTH") == "0"; }));
        QVERIFY(site.broker.process().waitForErr("removed after its IDLETIME"));
        VERIFY_CONTAINS(site.broker.process().err(), "the system clock was set");
    }

    void whatIsFarOffStaysSoAcrossRestarts_data() { addSteps(); }
    void whatIsFarOffStaysSoAcrossRestarts() {
        QFETCH(QByteArray, step);
        Site site;
        const auto addAll = [&site](const std::string& name) {
            site.send("delayed", 1h);
            site.send("mortal", 0ms, 1h);
            site.broker.runMqsc("DEFINE SUB(" + name + ".IDLE) TOPICSTR('a') DESTCLAS(MANAGED) IDLETIME(3600)\n" +
                                "DEFINE SUB(" + name + ".BRIEF) TOPICSTR('a') DESTCLAS(MANAGED) EXPIRY(36000)");
        };
        addAll("BEFORE");
        site.setClock(step.toStdString());
        addAll("AFTER");
        site.broker.restart();
        VERIFY_EXIT(site.broker.stop(), 0);
        site.broker.restart();
        for (const std::string name : {"BEFORE.IDLE", "BEFORE.BRIEF", "AFTER.IDLE", "AFTER.BRIEF"}) {
            QCOMPARE(site.display("SUB(" + name + ")", "DESTCLAS"), "MANAGED");
        }
        QCOMPARE(site.take(), "mortal");
        QCOMPARE(site.take(), "mortal");
        QCOMPARE(site.take(100ms), "(none)");

        // Time that passes while it is down counts.
        site.send("mortal", 0ms, 1h);
        VERIFY_EXIT(site.broker.stop(), 0);
        site.setClock(step == "+2h" ? "+190m" : "-50m");
        site.broker.restart();
        QCOMPARE(site.take(), "delayed");
        QCOMPARE(site.take(), "delayed");
        QCOMPARE(site.take(100ms), "(none)");
        QCOMPARE(site.display("SUB(BEFORE.BRIEF)", "DESTCLAS"), "(none)");
    }

    void aClockSetBackWhileItIsDownHoldsNothingUp() {
        Site site;
        site.send("delayed", 3s);
        VERIFY_EXIT(site.broker.stop(), 0);
        site.setClock("-2h");
        site.broker.restart();
        QCOMPARE(site.take(), "delayed");
    }

    void datesFollowTheWallClock() {
        Site site;
        site.setClock("+800d");
        const auto isThen = [](const std::string& date, const char* format) {
            const QDate then = QDateTime::currentDateTimeUtc().date().addDays(800);
            const QDate shown = QDate::fromString(QString::fromStdString(date), format);
            return shown == then || shown == then.addDays(-1); // Midnight may have passed.
        };
        for (int start = 0; start < 2; ++start) {
            site.broker.runMqsc("ALTER QLOCAL(Q) DESCR('a')");
            site.send("x");
            const auto message = site.connect().createConsumer(jms::Queue{"Q"}).receive(patience);
            QVERIFY(isThen(message->getStringProperty("JMS_IBM_PutDate").value_or(""), "yyyyMMdd"));
            QVERIFY(isThen(site.display("QLOCAL(Q)", "ALTDATE"), "yyyy-MM-dd"));
            QVERIFY(isThen(site.display("QSTATUS(Q)", "LPUTDATE"), "yyyy-MM-dd"));
            QVERIFY(isThen(site.display("QSTATUS(Q)", "LGETDATE"), "yyyy-MM-dd"));
            site.broker.restart();
        }
    }
};

QTEST_GUILESS_MAIN(ClockTest)
#include "clock_test.moc"
