#include <orchard/broker.hpp>
#include <orchard/qt.hpp>

#include <QDir>
#include <QFile>
#include <QTest>
#include <QThread>

#include <csignal>

namespace jms = orchard::jms;
using orchard::qt::Consumer;

namespace {

constexpr int patience = 60'000;

/// The body, and a star if it is flagged as redelivered.
QString label(const jms::Message& message) {
    return QString::fromStdString(message.getBody<std::string>()) + (message.getJMSRedelivered() ? "*" : "");
}

int threadsThatBlock(int signal) {
    int count = 0;
    const QDir tasks{"/proc/self/task"};
    for (const QString& task : tasks.entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        if (QFile status{tasks.filePath(task + "/status")}; status.open(QIODevice::ReadOnly)) {
            const QString mask = QString{status.readAll()}.section("SigBlk:\t", 1).section('\n', 0, 0);
            count += static_cast<int>(mask.toULongLong(nullptr, 16) >> (signal - 1) & 1);
        }
    }
    return count;
}

} // namespace

class ConsumerTest : public QObject {
    Q_OBJECT

    void send(std::initializer_list<const char*> texts) const {
        const jms::JMSContext context = broker_->connectionFactory().createContext();
        for (const char* text : texts) {
            context.createProducer().send(queue_, text);
        }
    }

    /// Unacknowledged messages count.
    bool hasDepth(int depth) {
        return broker_->runMqsc("DISPLAY QLOCAL(Q1) CURDEPTH").find("CURDEPTH(" + std::to_string(depth) + ")") !=
               std::string::npos;
    }

    /// A browser does not see what a consumer holds.
    bool allAreHeld() const {
        jms::QueueBrowser browser = broker_->connectionFactory().createContext().createBrowser(queue_);
        return browser.begin() == browser.end();
    }

    QStringList drain() const {
        const jms::JMSConsumer consumer = broker_->connectionFactory().createContext().createConsumer(queue_);
        QStringList labels;
        while (const std::optional<jms::Message> message = consumer.receiveNoWait()) {
            labels << label(*message);
        }
        return labels;
    }

    std::unique_ptr<Consumer> makeConsumer() const {
        return std::make_unique<Consumer>(broker_->connectionFactory(), queue_);
    }

    std::optional<orchard::EmbeddedBroker> broker_;
    const jms::Queue queue_{"queue:///Q1?readAheadAllowed=1"};

private slots:
    void init() { broker_.emplace().runMqsc("DEFINE QLOCAL(Q1)"); }
    void cleanup() { broker_.reset(); }

    void itsThreadLeavesFaultsToTheCrashHandler() {
        // A sanitizer has a thread that blocks everything.
        const int before = threadsThatBlock(SIGSEGV);
        const auto consumer = makeConsumer();
        QTRY_VERIFY_WITH_TIMEOUT(threadsThatBlock(SIGSEGV) <= before, patience);
        QVERIFY(threadsThatBlock(SIGTERM) > before);
    }

    void aMessageIsAcknowledgedOnlyAfterItsSlot() {
        send({"a", "b", "c"});
        const auto consumer = makeConsumer();
        QStringList seen;
        connect(consumer.get(), &Consumer::messageReceived, this, [&](const jms::Message& message) {
            // The one before may still be on its way to the broker.
            const bool stillThere =
                QTest::qWaitFor([&] { return hasDepth(3 - static_cast<int>(seen.size())); }, patience);
            QCoreApplication::processEvents(); // As a dialog would. The next message must wait.
            seen << (stillThere ? label(message) : "acknowledged early");
        });
        QTRY_VERIFY_WITH_TIMEOUT(hasDepth(0), patience);
        QCOMPARE(seen, (QStringList{"a", "b", "c"}));
    }

    void signalsComeOnTheReceiversThread() {
        QThread thread;
        auto* receiver = new QObject;
        auto* consumer = new Consumer{broker_->connectionFactory(), queue_, receiver};
        std::atomic<QThread*> ranOn = nullptr;
        connect(
            consumer, &Consumer::messageReceived, receiver, [&] { ranOn = QThread::currentThread(); },
            Qt::DirectConnection);
        connect(&thread, &QThread::finished, receiver, &QObject::deleteLater);
        receiver->moveToThread(&thread);
        thread.start();
        send({"a"});
        const bool arrived = QTest::qWaitFor([&] { return ranOn != nullptr; }, patience);
        thread.quit();
        thread.wait();
        QVERIFY(arrived);
        QCOMPARE(ranOn.load(), &thread);
    }

    void messagesWaitWhileNoSlotIsConnected() {
        send({"a"});
        const auto consumer = makeConsumer();
        QTRY_VERIFY_WITH_TIMEOUT(allAreHeld(), patience);
        QCoreApplication::processEvents();
        QStringList seen;
        connect(consumer.get(), &Consumer::messageReceived, this, [&](const jms::Message& one) { seen << label(one); });
        QTRY_COMPARE_WITH_TIMEOUT(seen, QStringList{"a"}, patience);
    }

    void aSlotThatRejectsOrThrowsGetsTheMessageAgain() {
        send({"a", "b"});
        const auto consumer = makeConsumer();
        QVERIFY_THROWS_EXCEPTION(jms::IllegalStateException, consumer->reject());
        QStringList seen;
        QString error;
        connect(consumer.get(), &Consumer::errorOccurred, this, [&](const QString& text) { error = text; });
        connect(consumer.get(), &Consumer::messageReceived, this, [&](const jms::Message& message) {
            seen << label(message);
            if (seen.back() == "a") {
                consumer->reject();
            } else if (seen.back() == "b") {
                throw std::runtime_error{"no room"};
            }
        });
        QTRY_VERIFY_WITH_TIMEOUT(hasDepth(0), patience);
        QCOMPARE(seen, (QStringList{"a", "a*", "b", "b*"}));
        QVERIFY2(error.contains("no room"), qPrintable(error));
    }

    void aSlotMayDestroyTheConsumer() {
        send({"a", "b", "c"});
        auto consumer = makeConsumer();
        connect(consumer.get(), &Consumer::messageReceived, this, [&] { consumer.reset(); });
        QTRY_VERIFY_WITH_TIMEOUT(consumer == nullptr, patience);
        QCOMPARE(drain(), (QStringList{"b", "c"}));
    }

    void destructionDoesNotWaitForASlotThatIsStillToRun() {
        send({"a", "b"});
        auto consumer = makeConsumer();
        int calls = 0;
        connect(consumer.get(), &Consumer::messageReceived, this, [&] { ++calls; });
        // No event is processed, so the slot cannot run, however long the destructor waits.
        for (const QDeadlineTimer deadline{patience}; !allAreHeld(); QThread::msleep(5)) {
            QVERIFY(!deadline.hasExpired());
        }
        consumer.reset();
        QCoreApplication::processEvents();
        QCOMPARE(calls, 0);
        QCOMPARE(drain().replaceInStrings("*", ""), (QStringList{"a", "b"}));
    }

    void aSubscriptionIsMadeByTheCallersFunction() {
        const jms::Topic topic{"prices"};
        const Consumer consumer{broker_->connectionFactory(), [&](const jms::Session& session) {
                                    return session.createSharedDurableConsumer(topic, "audit", "n = 2");
                                }};
        QStringList seen;
        connect(&consumer, &Consumer::messageReceived, this, [&](const jms::Message& one) { seen << label(one); });
        const jms::JMSContext context = broker_->connectionFactory().createContext();
        for (const int n : {1, 2}) {
            context.createProducer().setProperty("n", n).send(topic, std::to_string(n));
        }
        QTRY_COMPARE_WITH_TIMEOUT(seen, QStringList{"2"}, patience);
        QVERIFY_THROWS_EXCEPTION(jms::InvalidDestinationException,
                                 Consumer(broker_->connectionFactory(), jms::Queue{"ABSENT"}));
    }

    void anInhibitedQueueIsSignalledOnceAndThenReadAgain() {
        send({"a"});
        broker_->runMqsc("ALTER QLOCAL(Q1) GET(DISABLED)");
        const auto consumer = makeConsumer();
        QStringList seen;
        connect(consumer.get(), &Consumer::errorOccurred, this,
                [&](const QString&, int code) { seen << QString::number(code); });
        connect(consumer.get(), &Consumer::messageReceived, this, [&](const jms::Message& one) { seen << label(one); });
        QTRY_VERIFY_WITH_TIMEOUT(!seen.empty(), patience);
        broker_->runMqsc("ALTER QLOCAL(Q1) GET(ENABLED)");
        QTRY_COMPARE_WITH_TIMEOUT(seen, (QStringList{"2016", "a"}), patience);
    }

    void theBrokersEndIsSignalled() {
        const auto consumer = makeConsumer();
        std::optional<jms::ConnectionEvent> last;
        int reason = 0;
        connect(consumer.get(), &Consumer::connectionChanged, this, [&](jms::ConnectionEvent event) { last = event; });
        connect(consumer.get(), &Consumer::errorOccurred, this, [&](const QString&, int code) { reason = code; });
        broker_.reset();
        QTRY_VERIFY_WITH_TIMEOUT(last == jms::ConnectionEvent::Failed && reason != 0, patience);
    }
};

QTEST_GUILESS_MAIN(ConsumerTest)
#include "consumer_test.moc"
