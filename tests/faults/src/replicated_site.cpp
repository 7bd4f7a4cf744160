#include "replicated_site.hpp"

#include <faults/broker.hpp>

#include <future>

namespace orchard::faults {
namespace {

using test::Postgres;
using test::Proxy;

/// Without HBINT(0), a witness would leave a paused process before it wakes.
constexpr std::string_view witnessObjects = "DEFINE CHANNEL(WITNESS) CHLTYPE(SVRCONN) HBINT(0) REPLACE\n"
                                            "DEFINE QLOCAL(WITNESS) MAXDEPTH(999999999) REPLACE\n";

/// A client that stays with one process, whatever becomes of that.
class Witness {
public:
    Witness(const test::BrokerAddress& broker, jms::DeliveryMode mode)
        : link_(broker.port()), context_(connect(broker)), mode_(mode) {}

    bool isConfirmed() const {
        const auto send = [this] {
            context_.createProducer()
                .setDeliveryMode(mode_)
                .setTimeToLive(std::chrono::seconds(5))
                .send(jms::Queue("queue:///WITNESS?putAsyncAllowed=0"), "still there?");
        };
        return refusalOf(send).text.empty();
    }

    /// The same, and returns once the request is on its way or has failed.
    std::future<bool> ask() const {
        const std::size_t before = link_.bytes(Proxy::Way::ToBroker);
        std::future<bool> answer = std::async(std::launch::async, [this] { return isConfirmed(); });
        (void)test::waitUntil([&] {
            return link_.bytes(Proxy::Way::ToBroker) > before ||
                   answer.wait_for(test::Duration(0)) == std::future_status::ready;
        });
        return answer;
    }

private:
    jms::JMSContext connect(const test::BrokerAddress& broker) const {
        jms::ConnectionFactory factory = link_.through(broker.connectionFactory());
        factory.setProperty("CHANNEL", "WITNESS");
        return factory.createContext();
    }

    Proxy link_;
    jms::JMSContext context_;
    jms::DeliveryMode mode_;
};

test::Command withTakeover(test::Command serve, double seconds) {
    serve.arguments.insert(serve.arguments.end(), {"--takeover-after", std::to_string(seconds)});
    return serve;
}

std::array<std::unique_ptr<Postgres>, 2> startDatabases() {
    auto primary = std::make_unique<Postgres>();
    auto replica = std::make_unique<Postgres>(*primary, Postgres::Replication::Synchronous);
    return {std::move(primary), std::move(replica)};
}

} // namespace

ReplicatedSite::Node::Node(const std::array<std::unique_ptr<Postgres>, 2>& databases, const test::Command& serve,
                           double takeoverSeconds)
    : links{Proxy(databases[0]->port()), Proxy(databases[1]->port())},
      broker(Postgres::urlOf({links[0].port(), links[1].port()}), withTakeover(serve, takeoverSeconds)) {}

ReplicatedSite::ReplicatedSite(const test::Command& serve, std::array<double, 2> takeoverSeconds, unsigned seed)
    : random_(seed), databases_(startDatabases()),
      nodes_{Node(databases_, serve, takeoverSeconds[0]), Node(databases_, serve, takeoverSeconds[1])},
      address_({nodes_[0].broker.port(), nodes_[1].broker.port()}) {
    if (!test::waitUntil([this] { return test::run(address_.client({"mqsc"}), witnessObjects).exitCode == 0; })) {
        throw std::runtime_error("no process becomes active" + describe());
    }
}

std::size_t ReplicatedSite::settle() {
    const auto isSettled = [this] {
        if (!active().broker.process().isRunning() || !standby().broker.process().isRunning()) {
            throw std::runtime_error("a process has ended by itself");
        }
        active_ = nodes_[0].broker.isActive() ? 0 : 1;
        bool isConfirmed = false;
        if (active().broker.isActive() && !standby().broker.isActive()) {
            refusalOf([&] { isConfirmed = Witness(active().broker, jms::DeliveryMode::Persistent).isConfirmed(); });
        }
        return isConfirmed;
    };
    if (!test::waitUntil(isSettled)) {
        throw std::runtime_error("no process takes over");
    }
    return active_;
}

std::string ReplicatedSite::strike() {
    if (coming_.empty()) {
        coming_ = {{"active killed", &ReplicatedSite::killActive},
                   {"both killed", &ReplicatedSite::killBoth},
                   {"standby killed", &ReplicatedSite::killStandby},
                   {"active stopped", &ReplicatedSite::stopActive},
                   {"active paused briefly", &ReplicatedSite::pauseBriefly},
                   {"active paused past the takeover", &ReplicatedSite::pausePastTakeover},
                   {"database links cut", &ReplicatedSite::cutLinks},
                   {"database reply lost", &ReplicatedSite::loseReply},
                   {"database request lost", &ReplicatedSite::loseRequest},
                   {"database cut off past the takeover", &ReplicatedSite::cutOffPastTakeover},
                   {"database silent past the takeover", &ReplicatedSite::silencePastTakeover},
                   {"primary crashed", &ReplicatedSite::crashPrimary},
                   {"replica promoted", &ReplicatedSite::promoteReplica}};
        std::ranges::shuffle(coming_, random_);
    }
    const Fault fault = coming_.back();
    coming_.pop_back();
    settle();
    (this->*fault.strike)();
    settle();
    return fault.name;
}

void ReplicatedSite::waitUpTo(int milliseconds) {
    std::this_thread::sleep_for(test::Duration(std::uniform_int_distribution(0, milliseconds)(random_)));
}

void ReplicatedSite::killActive() {
    active().broker.process().kill();
    standby().broker.awaitActive();
    active().broker.start();
}

/// The second may be in the middle of its takeover.
void ReplicatedSite::killBoth() {
    active().broker.start();
    waitUpTo(300);
    standby().broker.start();
}

void ReplicatedSite::killStandby() {
    standby().broker.start();
}

void ReplicatedSite::stopActive() {
    if (active().broker.process().stop().exitCode != 0) {
        throw std::runtime_error("the active process did not stop in order");
    }
    standby().broker.awaitActive();
    active().broker.start();
}

void ReplicatedSite::pauseBriefly() {
    active().broker.process().signal(SIGSTOP);
    waitUpTo(1200);
    active().broker.process().signal(SIGCONT);
}

void ReplicatedSite::pausePastTakeover() {
    overtake([this] { active().broker.process().signal(SIGSTOP); },
             [this] { active().broker.process().signal(SIGCONT); });
}

void ReplicatedSite::cutLinks() {
    for (Node& node : nodes_) {
        node.forLinks(&Proxy::cut);
    }
}

void ReplicatedSite::loseReply() {
    loseWhatTravels(Proxy::Way::ToClient);
}

void ReplicatedSite::loseRequest() {
    loseWhatTravels(Proxy::Way::ToBroker);
}

void ReplicatedSite::loseWhatTravels(Proxy::Way way) {
    Proxy& link = active().links.at(primary_);
    link.stall(way);
    (void)test::waitUntil([&] { return link.heldBack(way) > 0; }, test::Duration(300));
    waitUpTo(50);
    link.cut();
}

void ReplicatedSite::cutOffPastTakeover() {
    const auto setRefusing = [this](bool refusing) {
        active().forLinks([=](Proxy& link) { link.setRefusing(refusing); });
    };
    overtake(
        [&] {
            setRefusing(true);
            active().forLinks(&Proxy::cut);
        },
        [&] { setRefusing(false); });
}

/// What was held back reaches the database after the takeover.
void ReplicatedSite::silencePastTakeover() {
    overtake(
        [this] {
            active().forLinks([](Proxy& link) {
                link.setRefusing(true);
                link.stall();
            });
        },
        [this] {
            active().forLinks([](Proxy& link) {
                link.resume();
                link.setRefusing(false);
            });
        });
}

void ReplicatedSite::crashPrimary() {
    databases_.at(primary_)->kill();
    databases_.at(primary_)->start();
}

void ReplicatedSite::promoteReplica() {
    const std::size_t former = std::exchange(primary_, 1 - primary_);
    const std::uint16_t port = databases_.at(former)->port();
    databases_.at(former)->kill();
    Postgres& primary = *databases_.at(primary_);
    primary.promote();
    databases_.at(former) = std::make_unique<Postgres>(primary, Postgres::Replication::Synchronous, port);
    // This waits for the new replica, which then has all that was committed without it.
    primary.sql("SELECT pg_logical_emit_message(true, 'test', '')");
}

void ReplicatedSite::overtake(const std::function<void()>& disable, const std::function<void()>& restore) {
    const std::string owner = std::to_string(++witnesses_);
    std::optional<Witness> persistent;
    std::optional<Witness> nonPersistent;
    const auto areServed = [&] {
        settle();
        return refusalOf([&] {
                   persistent.emplace(active().broker, jms::DeliveryMode::Persistent);
                   nonPersistent.emplace(active().broker, jms::DeliveryMode::NonPersistent);
               }).text.empty() &&
               persistent->isConfirmed() && nonPersistent->isConfirmed();
    };
    if (!test::waitUntil(areServed)) {
        throw std::runtime_error("the witnesses are not served");
    }
    disable();
    standby().broker.awaitActive();
    log_.push_back(timeOfLine() + " replaced " + owner);
    const std::string confirmation = timeOfLine() + " confirmed " + owner;
    std::array answers{persistent->ask(), nonPersistent->ask()};
    waitUpTo(200);
    restore();
    for (std::future<bool>& answer : answers) {
        if (answer.get()) {
            log_.push_back(confirmation);
        }
    }
}

/// A commit checks nothing, and a takeover leaves the former owner a lease of its own.
void ReplicatedSite::removeFence() {
    databases_.at(primary_)->sql(R"(
        SET search_path = "orchard_QM1";
        CREATE OR REPLACE FUNCTION advance(writer bigint, next bigint, body bigint, appended bigint) RETURNS void
            LANGUAGE sql AS 'UPDATE head SET number = greatest(number, next), logged = logged + appended';
        CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN INSERT INTO lease SELECT OLD.*; RETURN NULL; END';
        CREATE TRIGGER keep AFTER UPDATE ON lease FOR EACH ROW WHEN (OLD.owner <> NEW.owner) EXECUTE FUNCTION keep())");
}

std::string ReplicatedSite::describe() {
    std::string text;
    for (Node& node : nodes_) {
        const std::string log = node.broker.process().err();
        text += "\nthe process at " + node.broker.server() + ":\n" +
                log.substr(std::max<std::size_t>(log.size(), 3000) - 3000);
    }
    return text;
}

} // namespace orchard::faults
