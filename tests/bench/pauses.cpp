// Prints the worst round trip of a quiet client while another client does something heavy on an unrelated queue.
//
//   build/tests/bin/bench.pauses [COUNT [OPERATION...]]

#include "../unit/queued/folders.hpp"
#include "site.hpp"

#include <algorithm>
#include <future>

namespace orchard::bench {
namespace {

/// In milliseconds.
double worstTrip(const Site& site, const char* name, jms::DeliveryMode mode, const std::atomic<bool>& isOver) {
    const jms::JMSContext context = site.connect();
    const jms::Queue quiet{name};
    const jms::MessageConsumer consumer = context.createConsumer(quiet);
    jms::JMSProducer producer = context.createProducer().setDeliveryMode(mode);
    double worst = 0;
    for (; !isOver; std::this_thread::sleep_for(2ms)) {
        worst = std::max(worst, secondsOf([&] {
                             producer.send(quiet, "ping");
                             consumer.receive();
                         }));
    }
    return worst * 1000;
}

enum class Watch {
    Operation,
    Aftermath, ///< also while the queue manager finishes in the background
};

void measure(Site& site, std::string_view name, const std::function<void()>& operation,
             Watch watch = Watch::Operation) {
    std::atomic<bool> isOver = false;
    auto fast = std::async(std::launch::async,
                           [&] { return worstTrip(site, "FAST", jms::DeliveryMode::NonPersistent, isOver); });
    auto safe =
        std::async(std::launch::async, [&] { return worstTrip(site, "SAFE", jms::DeliveryMode::Persistent, isOver); });
    std::this_thread::sleep_for(200ms);
    std::string outcome;
    try {
        outcome = fmt::format("{:.0f}", secondsOf(operation) * 1000);
    } catch (const std::exception& error) {
        outcome = fmt::format("failed: {:.300}", error.what());
    }
    std::this_thread::sleep_for(1s + site.count * (watch == Watch::Aftermath ? 10us : 0us));
    isOver = true;
    fmt::print("| {} | {} | {} | {:.0f} | {:.0f} | {} of {} |\n", name, site.count, outcome, fast.get(), safe.get(),
               site.peakMebibytes(), site.mebibytes);
    std::fflush(stdout);
}

void run(Site& site, const std::string& command, Watch watch = Watch::Operation) {
    measure(site, command, [&] { site.broker.runMqsc(command); }, watch);
}

/// For a script that takes longer than a test would wait.
void awaitMqsc(const Site& site, const std::string& script) {
    test::Process mqsc(site.broker.client({"mqsc"}));
    mqsc.write(script);
    mqsc.closeInput();
    if (const test::Outcome outcome = mqsc.wait(10min); outcome.exitCode != 0) {
        throw std::runtime_error(outcome.err);
    }
}

void awaitReport(const Site& site, const std::string& command, std::string_view text) {
    while (test::run(site.broker.client({"mqsc"}), command).out.find(text) == std::string::npos) {
        std::this_thread::sleep_for(500ms);
    }
}

void selectors(Site& site) {
    measure(site, "Filling a queue", [&] { site.fill(site.queue); });
    const jms::JMSContext context = site.connect();
    const jms::MessageConsumer consumer = context.createConsumer(site.queue, "color = 'red'");
    measure(site, "A selector's first scan", [&] { consumer.receiveNoWait(); });
    measure(site, "20 puts of a higher priority in front of it", [&] {
        for (int number = 0; number < 20; ++number) {
            context.createProducer().setPriority(9).send(site.queue, "urgent");
            consumer.receiveNoWait();
        }
    });
    jms::Message last = context.createTextMessage("last");
    context.createProducer().send(site.queue, last);
    measure(site, "A receive by JMSMessageID", [&] {
        context.createConsumer(site.queue, "JMSMessageID = '" + last.getJMSMessageID() + "'").receiveNoWait().value();
    });
    run(site, "MOVE QLOCAL(A) TOQLOCAL(B)");
    run(site, "CLEAR QLOCAL(B)", Watch::Aftermath);
}

void groups(Site& site) {
    site.fill(site.queue, [](jms::JMSProducer& producer) { producer.setProperty("JMSXGroupID", "one"); });
    const jms::JMSContext busy = site.connect(jms::SessionMode::Transacted);
    const jms::MessageConsumer holder = busy.createConsumer(site.queue);
    holder.receive();
    measure(site, "Passing a busy message group", [&] { site.connect().createConsumer(site.queue).receiveNoWait(); });
}

void subscription(Site& site) {
    site.connect().createSharedDurableConsumer(jms::Topic{"t"}, "S");
    site.fill(jms::Topic{"t"});
    jms::ConnectionFactory replacing = site.broker.connectionFactory();
    replacing.setProperty("SUBCHANGE", "REPLACE");
    replacing.createContext().createSharedDurableConsumer(jms::Topic{"u"}, "S");
    const std::string report = site.broker.runMqsc("DISPLAY QLOCAL(SYSTEM.REPLACED.*)");
    const std::size_t start = report.find("QUEUE(SYSTEM.REPLACED.") + 6;
    measure(site, "`orchard replay`", [&] {
        test::Process replay(site.broker.client({"replay", report.substr(start, report.find(')', start) - start)}));
        if (const test::Outcome outcome = replay.wait(10min); outcome.exitCode != 0) {
            throw std::runtime_error(outcome.describe());
        }
    });
    measure(site, "Deleting a subscription", [&] { site.connect().unsubscribe("S"); }, Watch::Aftermath);
}

void expiry(Site& site) {
    const Clock::time_point time = Clock::now() + 2s + site.count * 20us;
    site.fill(site.queue, [&](jms::JMSProducer& producer) {
        producer.setTimeToLive(std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()));
    });
    std::this_thread::sleep_until(time - 500ms);
    measure(site, "All expire at once", [&] { awaitReport(site, "DISPLAY QLOCAL(A) CURDEPTH", "CURDEPTH(0)"); });
}

void transactions(Site& site) {
    const jms::Queue queue{"queue:///A?readAheadAllowed=1&putAsyncAllowed=1"};
    const jms::JMSContext context = site.connect(jms::SessionMode::Transacted);
    const auto endBothWays = [&](std::string_view what, const std::function<void()>& one) {
        for (const bool commits : {false, true}) {
            for (int number = 0; number < site.count; ++number) {
                one();
            }
            measure(site, fmt::format("{} {}", commits ? "Committing" : "Rolling back", what),
                    [&] { commits ? context.commit() : context.rollback(); });
        }
    };
    endBothWays("sends", [&] { context.createProducer().send(queue, "x"); });
    const jms::MessageConsumer consumer = context.createConsumer(queue);
    endBothWays("receives", [&] { consumer.receive(); });
}

void publishToEach(Site& site, bool retains) {
    const jms::JMSContext context = site.connect();
    for (int number = 0; number < site.count; ++number) {
        jms::Topic topic{fmt::format("t/{}/{}", number % 1000, number)};
        topic.setProperty("PUTASYNCALLOWED", "YES");
        jms::JMSProducer producer = context.createProducer().setDeliveryMode(jms::DeliveryMode::NonPersistent);
        if (retains) {
            producer.setProperty("JMS_IBM_Retain", 1);
        }
        producer.send(topic, "x");
    }
}

void topics(Site& site) {
    publishToEach(site, false);
    measure(site, "DISPLAY TPSTATUS('#')", [&] { awaitMqsc(site, "DISPLAY TPSTATUS('#') SUBCOUNT\n"); });
    measure(site, "Pruning topics", [&] {
        site.broker.runMqsc("ALTER QMGR TREELIFE(1)");
        awaitReport(site, "DISPLAY PUBSUB TPCOUNT WHERE(TPCOUNT LT 1000)", "AMQ8723I");
    });
}

void retained(Site& site) {
    site.broker.runMqsc("ALTER QLOCAL(SYSTEM.RETAINED.PUB.QUEUE) MAXDEPTH(999999999)");
    publishToEach(site, true);
    measure(site, "Subscribing to retained publications, and receiving them", [&] {
        const jms::JMSContext context = site.connect();
        const jms::MessageConsumer consumer =
            context.createSharedDurableConsumer(jms::Topic{"topic://t/#?readAheadAllowed=1"}, "S");
        for (int number = 0; number < site.count; ++number) {
            consumer.receive(30s).value();
        }
    });
    measure(site, "CLEAR TOPICSTR('#')", [&] { awaitMqsc(site, "CLEAR TOPICSTR('#')\n"); }, Watch::Aftermath);
}

/// Twenty clients share the work, and so the syncs. `make` takes every `step`th number from `first`.
void makeTogether(const std::function<void(int first, int step)>& make) {
    constexpr int makers = 20;
    std::vector<std::future<void>> making;
    making.reserve(makers);
    for (int maker = 0; maker < makers; ++maker) {
        making.push_back(std::async(std::launch::async, make, maker, makers));
    }
    std::ranges::for_each(making, &std::future<void>::get);
}

void subscribeAll(Site& site, const std::function<std::string(int number)>& topicOf) {
    makeTogether([&](int first, int step) {
        const jms::JMSContext context = site.connect();
        for (int number = first; number < site.count; number += step) {
            context.createSharedDurableConsumer(jms::Topic{topicOf(number)}, fmt::format("S{}", number)).close();
        }
    });
}

void subscriptions(Site& site) {
    subscribeAll(site, [](int number) { return fmt::format("t/{}/+", number % 10'000); });
    measure(site, "1,000 wildcard subscriptions come and go", [&] {
        const jms::JMSContext context = site.connect();
        for (int number = 0; number < 1000; ++number) {
            context.createConsumer(jms::Topic{"other/#"}).close();
            context.createProducer().setDeliveryMode(jms::DeliveryMode::NonPersistent).send(jms::Topic{"t/1/x"}, "x");
        }
    });
    run(site, "DISPLAY SUB(*)");
    run(site, "DISPLAY SBSTATUS(*) WHERE(BACKLOG GT 0)");
}

/// A second queue manager, with channels to and from the site's.
struct Neighbour {
    explicit Neighbour(const Site& site) {
        const auto addChannels = [](const test::BrokerProcess& own, std::string_view name,
                                    const test::BrokerProcess& other, std::string_view othersName) {
            own.runMqsc(fmt::format("DEFINE CHANNEL({1}.{0}) CHLTYPE(RCVR)\nDEFINE QLOCAL({1}) USAGE(XMITQ)\n"
                                    "DEFINE CHANNEL({0}.{1}) CHLTYPE(SDR) CONNAME('127.0.0.1({2})') XMITQ({1}) "
                                    "SHORTTMR(1) SHORTRTY(999)\nSTART CHANNEL({0}.{1})",
                                    name, othersName, other.port()));
        };
        addChannels(site.broker, "QM1", broker, "QM2");
        addChannels(broker, "QM2", site.broker, "QM1");
    }

    test::BrokerProcess broker{{"QM2", "--memory", "1GiB"}};
};

/// Each waits until the subscription S0 has got it.
void publishIndirectly(Site& site) {
    const jms::JMSContext context = site.connect();
    const jms::MessageConsumer first = context.createSharedDurableConsumer(jms::Topic{"t"}, "S0");
    while (first.receiveNoWait()) {
    }
    const auto measureOne = [&](std::string_view source, const std::function<void()>& publish) {
        const auto publishAndReceive = [&] {
            publish();
            first.receive(60s).value();
        };
        measure(site, fmt::format("One {}", source), publishAndReceive, Watch::Aftermath);
    };
    measureOne("from the console", [&site] {
        const std::string log = site.broker.process().err();
        const std::size_t start = log.find("http://");
        const std::string address = log.substr(start, log.find_first_not_of("0123456789.:", start + 7) - start);
        test::run({{"curl", "-s", "--noproxy", "*", "-H", "Content-Type: application/json", "-d",
                    R"({"topic": "t", "body": "x", "persistent": true})", address + "/api/publish"}});
    });
    measureOne("by a queued command", [&context] {
        jms::BytesMessage command = context.createBytesMessage();
        command.writeBytes(test::withFolders({test::psc("Publish;Topic=t")}, "x"));
        command.setStringProperty("JMS_IBM_Format", wire::format::rfh2);
        command.setIntProperty("JMS_IBM_Encoding", wire::littleEndianEncoding);
        context.createProducer().send(jms::Queue{fmt::format("queue:///{}?targetClient=1", test::stream)}, command);
    });
    const Neighbour neighbour(site);
    neighbour.broker.runMqsc("ALTER QMGR PARENT(QM1)");
    while (neighbour.broker.runMqsc("DISPLAY PUBSUB").find("SUBCOUNT(1)") == std::string::npos) {
        std::this_thread::sleep_for(100ms);
    }
    measureOne("from another queue manager", [&neighbour] {
        neighbour.broker.connectionFactory().createContext().createProducer().send(jms::Topic{"t"}, "x");
    });
}

void fanout(Site& site) {
    subscribeAll(site, [](int) { return "t"; });
    const jms::Topic topic{"t"}, asynchronous{"topic://t?putAsyncAllowed=1"};
    measure(site, "One publication for all subscriptions", [&] { site.connect().createProducer().send(topic, "x"); });
    for (const jms::SessionMode mode : {jms::SessionMode::Transacted, jms::SessionMode::AutoAcknowledge}) {
        const bool commits = mode == jms::SessionMode::Transacted;
        measure(site, commits ? "Three in a transaction" : "Three asynchronous ones, and one more", [&] {
            const jms::JMSContext context = site.connect(mode);
            for (int number = 0; number < 3; ++number) {
                context.createProducer().send(asynchronous, "x");
            }
            commits ? context.commit() : void(context.createProducer().send(topic, "x"));
        });
    }
    publishIndirectly(site);
}

void closing(Site& site) {
    subscribeAll(site, [](int) { return "t"; });
    for (const bool areNamed : {true, false}) {
        const jms::JMSContext context = site.connect();
        std::vector<jms::MessageConsumer> consumers;
        consumers.reserve(site.count);
        for (int number = 0; number < site.count; ++number) {
            consumers.push_back(areNamed
                                    ? context.createSharedDurableConsumer(jms::Topic{"t"}, fmt::format("S{}", number))
                                    : context.createConsumer(jms::Topic{"u"}));
        }
        measure(
            site, fmt::format("Closing a session with {} subscriptions", areNamed ? "named" : "anonymous"),
            [&] { context.close(); }, Watch::Aftermath);
    }
}

void proxies(Site& site) {
    const Neighbour neighbour(site);
    neighbour.broker.runMqsc("ALTER QMGR MAXHANDS(999999999)");
    const jms::JMSContext context = neighbour.broker.connectionFactory().createContext();
    std::vector<jms::MessageConsumer> consumers;
    consumers.reserve(site.count);
    for (int number = 0; number < site.count; ++number) {
        consumers.push_back(context.createConsumer(jms::Topic{fmt::format("t/{}", number)}));
    }
    const auto setParent = [&](std::string_view name, int proxyCount) {
        neighbour.broker.runMqsc(fmt::format("ALTER QMGR PARENT('{}')", name));
        awaitReport(site, "DISPLAY PUBSUB", fmt::format("SUBCOUNT({})", proxyCount));
    };
    measure(site, "Taking a neighbour's proxy subscriptions", [&] { setParent("QM1", site.count); });
    measure(site, "Dropping them", [&] { setParent("", 0); });
}

void producers(Site& site) {
    site.broker.runMqsc("DEFINE TOPIC(T) TOPICSTR('old')");
    jms::ConnectionFactory factory = site.broker.connectionFactory();
    factory.setProperty("BROKERPUBQ", "T");
    const jms::Connection connection = factory.createConnection();
    const jms::Session session = connection.createSession();
    std::vector<jms::MessageProducer> open;
    open.reserve(site.count);
    for (int number = 0; number < site.count; ++number) {
        open.push_back(session.createProducer(jms::Topic{fmt::format("{}", number)}));
    }
    measure(site, "Moving an anchor's open producers",
            [&] { awaitMqsc(site, "DELETE TOPIC(T)\nDEFINE TOPIC(T) TOPICSTR('new')\n"); });
}

void anchor(Site& site) {
    site.broker.runMqsc("DEFINE TOPIC(T) TOPICSTR('old')");
    makeTogether([&site](int first, int step) {
        std::string script;
        for (int number = first; number < site.count; number += step) {
            script += fmt::format("DEFINE SUB(S{}) TOPICOBJ(T) TOPICSTR('{}/+') DEST(A)\n", number, number % 10'000);
        }
        awaitMqsc(site, script);
    });
    measure(site, "Moving an anchor", [&] { awaitMqsc(site, "DELETE TOPIC(T)\nDEFINE TOPIC(T) TOPICSTR('new')\n"); });
    measure(site, "DUMP QMGR", [&] { awaitMqsc(site, "DUMP QMGR\n"); });
}

struct Operation {
    std::string name;
    void (*run)(Site&);
    /// Topics, and the messages of an open transaction, cannot be paged out.
    int mebibytes = 256;
    int divisor = 1;
};

} // namespace
} // namespace orchard::bench

int main(int count, char** arguments) try {
    using namespace orchard::bench;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const Operation operations[] = {{"selectors", selectors},
                                    {"groups", groups},
                                    {"subscription", subscription},
                                    {"expiry", expiry},
                                    {"transactions", transactions, 512},
                                    {"topics", topics, 1024},
                                    {"retained", retained, 2048},
                                    {"fanout", fanout, 384, 10},
                                    {"closing", closing, 768, 10},
                                    {"proxies", proxies, 256, 10},
                                    {"producers", producers, 256, 10},
                                    {"subscriptions", subscriptions, 256, 10},
                                    {"anchor", anchor, 256, 10}};
    fmt::print("| Operation | Count | Takes, ms | Pause, non-persistent | Pause, persistent | Peak memory, MiB |\n"
               "|---|---|---|---|---|---|\n");
    for (const Operation& operation : operations) {
        if (words.size() < 2 || std::ranges::count(words, operation.name) > 0) {
            Site site((words.empty() ? 1'000'000 : std::stoi(words.front())) / operation.divisor, operation.mebibytes);
            operation.run(site);
        }
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
