#include "administrator.hpp"

#include <faults/broker.hpp>

#include <algorithm>

namespace orchard::faults {
namespace {

constexpr int backoutThresholdReached = 2362, subscriptionInUse = 2429, topicNotAlterable = 2510,
              selectorNotAlterable = 2524;

/// The short heartbeat lets a silent link be noticed within the run.
constexpr std::string_view objects = "DEFINE QLOCAL(LEDGER) MAXDEPTH(999999999)\n"
                                     "DEFINE QLOCAL(BACKOUT)\n"
                                     "DEFINE QLOCAL(DEAD)\n"
                                     "DEFINE TOPIC(ANCHOR) TOPICSTR('site/0')\n"
                                     "ALTER QMGR DEADQ(DEAD)\n"
                                     "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) HBINT(2)\n";

bool isUnreachable(int reason) {
    constexpr std::array reasons{2009, 2059, 2161, 2162, 2538};
    return std::ranges::count(reasons, reason) > 0;
}

std::string subscriptionOf(const std::string& sink) {
    return "JMS:QM1:run:" + sink + "ANCHOR";
}

void subscribe(jms::ConnectionFactory factory, const std::string& sink, const char* anchor, const char* topic,
               const char* selector) {
    factory.setProperty("CLIENTID", "run");
    factory.setProperty("CLONESUP", "ENABLED");
    factory.setProperty("BROKERPUBQ", anchor);
    factory.createConnection().createSession().createDurableConsumer(jms::Topic(topic), sink, selector);
}

/// The values of one attribute in a report of MQSC.
std::vector<std::string> valuesIn(const std::string& report, const std::string& attribute) {
    const std::string start = " " + attribute + "(";
    std::vector<std::string> values;
    for (std::size_t at = report.find(start); at != std::string::npos; at = report.find(start, at)) {
        at += start.size();
        values.push_back(report.substr(at, report.find(')', at) - at));
    }
    return values;
}

std::string streamOf(const jms::Message& message) {
    return message.getStringProperty("JMSXGroupID").value_or("?");
}

/// `SINK STREAM NUMBER`, with the sink that the message itself gives as its origin. One that a client has backed out
/// gives none, so its queue tells.
std::string identify(const jms::Message& message, const std::string& queue) {
    const auto origin = message.getStringProperty("JMS_Orchard_SetAsideSubscription");
    const auto isFrom = [&](const char* sink, const char* backoutQueue) {
        return origin ? origin == subscriptionOf(sink) : queue == backoutQueue;
    };
    const std::string sink = isFrom("clones", "BACKOUT") ? "clones" : isFrom("relay", "DEAD") ? "relay" : "?";
    return sink + " " + streamOf(message) + " " + message.getStringProperty("number").value_or("0");
}

/// Leaves out what has joined their queue since these were browsed.
std::string selectorOf(const std::vector<jms::Message>& messages) {
    std::map<std::string, std::int64_t> highest;
    std::int64_t latest = 0;
    for (const jms::Message& message : messages) {
        std::int64_t& number = highest[streamOf(message)];
        number = std::max(number, message.getLongProperty("number"));
        latest = std::max(latest, message.getLongProperty("JMS_Orchard_SetAsideTime"));
    }
    std::string selector = "JMS_Orchard_SetAsideTime <= " + std::to_string(latest) + " AND (FALSE";
    for (const auto& [stream, number] : highest) {
        selector += " OR JMSXGroupID = '" + stream + "' AND number <= " + std::to_string(number);
    }
    return selector + ")";
}

} // namespace

void Administrator::prepare(const test::BrokerAddress& broker) {
    broker.runMqsc(objects);
    for (const char* sink : {"clones", "relay"}) {
        subscribe(broker.connectionFactory(), sink, "ANCHOR", "orders", "");
    }
    // What the clones fail on rests once before it goes. What the relay fails on becomes a dead letter.
    broker.runMqsc("ALTER SUB('" + subscriptionOf("clones") + "') BOTHRESH(7) BOQNAME(BACKOUT)\n" + //
                   "ALTER SUB('" + subscriptionOf("relay") + "') BOTHRESH(3)\n");
}

std::string Administrator::operate(bool isStandard) {
    const std::string sink = oneIn(3) ? "relay" : "clones";
    switch (isStandard ? 0 : operations_++ % 4) {
    case 0:
        deployWrongly(sink, isStandard);
        return "wrong deployment";
    case 1:
        replace(sink);
        return "replacement";
    case 2:
        moveAnchor();
        return "anchor moved";
    default:
        for (const std::string& queue : setAsideQueues()) {
            replay(queue);
        }
        return "replay";
    }
}

void Administrator::leaveBacklog(const std::string& sink) {
    clients_.takeDown(sink);
    clients_.awaitWork(0, 10);
    const auto hasBacklog = [&] {
        return !test::run(broker_.client({"browse", "--subscription", subscriptionOf(sink), "--json"})).out.empty();
    };
    if (!test::waitUntil(hasBacklog)) {
        throw std::runtime_error("no backlog builds up for " + sink);
    }
}

void Administrator::deployWrongly(const std::string& sink, bool isStandard) {
    leaveBacklog(sink);
    mayStrike([] { return true; });
    // A wrong topic, a wrong selector and an empty variable. In standard mode the last names another subscription.
    std::vector<std::array<const char*, 3>> slips{{"ANCHOR", "order", ""}, {"ANCHOR", "orders", "FALSE"}};
    if (!isStandard) {
        slips.push_back({"", "orders", ""});
    }
    for (const auto& slip : slips) {
        Refused refused;
        (void)test::waitUntil([&] {
            refused = refusalOf([&] { subscribe(broker_.connectionFactory(), sink, slip[0], slip[1], slip[2]); });
            return refused.reason != subscriptionInUse && !(settle_ && isUnreachable(refused.reason));
        });
        if (refused.reason != topicNotAlterable && refused.reason != selectorNotAlterable) {
            throw std::runtime_error("a wrong deployment of " + sink + " was not refused as such: " + refused.text);
        }
    }
    clients_.bringUp(sink);
}

/// The consumers of the new release do it themselves, as they start.
void Administrator::replace(const std::string& sink) {
    leaveBacklog(sink);
    const std::string former = subscriptionId(sink);
    const auto isReplaced = [&] { return subscriptionId(sink) != former; };
    clients_.upgrade(sink);
    clients_.bringUp(sink);
    mayStrike(isReplaced);
    if (!test::waitUntil(isReplaced)) {
        throw std::runtime_error("the subscription of " + sink + " is not replaced");
    }
}

void Administrator::moveAnchor() {
    const std::string site = "site/" + std::to_string(operations_);
    carryOut({"mqsc"}, "DELETE TOPIC(ANCHOR)", "not found");
    carryOut({"mqsc"}, "DEFINE TOPIC(ANCHOR) TOPICSTR('" + site + "')", "already exists");
    const std::string report = display("DISPLAY SBSTATUS('JMS:*') TOPICSTR");
    if (valuesIn(report, "TOPICSTR") != std::vector(2, site + "/orders")) {
        throw std::runtime_error("the subscriptions have not moved to " + site + ": " + report);
    }
}

void Administrator::replay(const std::string& queue) {
    const std::vector<jms::Message> messages = browse(queue);
    const std::string time = timeOfLine();
    for (const jms::Message& message : messages) {
        const bool hasFailed = message.getIntProperty("JMS_Orchard_SetAsideReason") == backoutThresholdReached;
        log_.push_back(time + " replaying " + identify(message, queue) + (hasFailed ? " 1" : " 0"));
    }
    // The queue of a replaced backlog goes with its last message.
    carryOut({"replay", queue, "--selector", selectorOf(messages)}, "", "not found");
}

std::string Administrator::loseOneMessage() {
    replace("clones");
    const std::string queue = setAsideQueues().back();
    const jms::Message victim = browse(queue).back();
    carryOut({"receive", "queue:///" + queue, "--count", "1", "--wait", "1", "--selector",
              "JMSMessageID = '" + victim.getJMSMessageID() + "'"},
             "", "received 0");
    replay(queue);
    return identify(victim, queue);
}

void Administrator::takeStock() {
    for (const std::string& queue : setAsideQueues()) {
        for (const jms::Message& message : browse(queue)) {
            log_.push_back(timeOfLine() + " aside " + identify(message, queue));
        }
    }
}

void Administrator::carryOut(const test::Arguments& arguments, const std::string& input, std::string_view done) {
    test::Process process(broker_.client(arguments));
    process.write(input);
    process.closeInput();
    const bool wasStruck = mayStrike([&] { return !process.isRunning(); }) || settle_;
    test::Outcome outcome = process.wait();
    // What the broker has confirmed is not repeated, so it has to last.
    for (int left = settle_ ? 3 : 1; wasStruck && outcome.exitCode != 0 && left > 0; --left) {
        if (settle_) {
            settle_();
        }
        outcome = test::run(broker_.client(arguments), input);
    }
    if (outcome.exitCode != 0 && !(wasStruck && (outcome.out + outcome.err).find(done) != std::string::npos)) {
        throw std::runtime_error("orchard " + arguments.front() + " has failed: " + outcome.describe());
    }
}

bool Administrator::mayStrike(const std::function<bool()>& hasEnded) {
    if (!oneIn(3)) {
        return false;
    }
    (void)test::waitUntil(hasEnded, test::Duration(std::uniform_int_distribution(0, 60)(random_)));
    strike_();
    return true;
}

void Administrator::look(const std::function<void()>& action) const {
    for (int left = settle_ ? 3 : 0; left > 0; --left) {
        try {
            action();
            return;
        } catch (const std::exception&) {
            settle_();
        }
    }
    action();
}

std::string Administrator::display(const std::string& command) const {
    std::string report;
    look([&] { report = broker_.runMqsc(command); });
    return report;
}

std::string Administrator::subscriptionId(const std::string& sink) const {
    return valuesIn(display("DISPLAY SBSTATUS('" + subscriptionOf(sink) + "') ALL"), "SUBID").at(0);
}

std::vector<std::string> Administrator::setAsideQueues() const {
    std::vector<std::string> queues = valuesIn(display("DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)"), "QUEUE");
    std::erase_if(queues, [](const std::string& queue) {
        return queue != "BACKOUT" && queue != "DEAD" && !queue.starts_with("SYSTEM.REPLACED.");
    });
    return queues;
}

std::vector<jms::Message> Administrator::browse(const std::string& queue) const {
    std::vector<jms::Message> messages;
    look([&] {
        messages.clear();
        const jms::Session session = broker_.connectionFactory().createConnection().createSession();
        for (const jms::Message& message : session.createBrowser(jms::Queue(queue))) {
            messages.push_back(message);
        }
    });
    return messages;
}

} // namespace orchard::faults
