// Publications for very many subscriptions, and other work that grows with their number, a turn at a time.
#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

using core::Attr;

constexpr std::size_t wide = core::Router::mostCopies + 100;
constexpr std::int32_t inTransaction = wire::putOption::syncpoint;
const core::Principal operatorUser{.isSystem = true};

struct Publisher {
    explicit Publisher(DrivenCore& driven, const std::string& name = "t")
        : session(driven.connect()),
          topic(driven.open(*session, {{.type = wire::object::topic}, name}, wire::openOption::output)) {}

    /// False if it is pending.
    bool begin(std::string_view body, std::int32_t options = 0) try {
        wire::Descriptor descriptor{.priority = 0, .persistence = wire::persistence::yes};
        session->put(topic, descriptor, {.options = options}, body);
        return true;
    } catch (const core::PutPending&) {
        return false;
    }

    std::unique_ptr<core::Session> session;
    core::Handle& topic;
};

/// The subscriptions FIRST and LAST have queues of these names, and all those between them share REST.
struct Site {
    explicit Site(std::size_t between = wide) {
        for (const char* queue : {"FIRST", "REST", "LAST", "NEW"}) {
            driven.defineQueue(queue);
        }
        subscribe("FIRST", "FIRST");
        for (std::size_t number = 0; number < between; ++number) {
            subscribe(std::to_string(number), "REST");
        }
        subscribe("LAST", "LAST");
        driven.turn();
    }

    core::QueueManager& manager() { return driven.manager(); }
    core::Queue& queue(std::string_view name) { return *manager().queues().find(name); }
    std::size_t depth(std::string_view name) { return queue(name).status().depth; }
    void subscribe(const std::string& name, const std::string& queue, const std::string& whenFull = "REJECT") {
        manager().subscriptionCommands().define(
            operatorUser,
            {core::ObjectKind::Subscription,
             name,
             {{Attr::TOPICSTR, "t"}, {Attr::DEST, queue}, {Attr::FULLACT, whenFull}}},
            false);
    }
    void alter(const std::string& name, Attr attribute, const std::string& value) {
        core::Definition definition = queue(name).definition();
        definition.set(attribute, value);
        manager().objectCommands().define(operatorUser, definition, true);
    }
    /// Of its queue.
    std::string subscribeAsJms(const std::string& selector) {
        const auto session = driven.connect();
        const core::Definition wanted{
            core::ObjectKind::Subscription,
            "JMS",
            {{Attr::TOPICSTR, "t"}, {Attr::SELECTOR, selector}, {Attr::DESTCLAS, "MANAGED"}, {Attr::DURABLE, "YES"}}};
        return session
            ->subscribe({.wanted = wanted,
                         .mayCreate = true,
                         .mayResume = true,
                         .mayAlter = true,
                         .terms = wire::extension::Terms()})
            .queue->name;
    }

    void turnUntil(const std::function<bool()>& condition) {
        for (int turns = 0; !condition(); ++turns) {
            if (turns == 200) {
                throw std::runtime_error("it does not end");
            }
            const auto before = static_cast<std::int64_t>(depth("REST"));
            mostInATurn = std::max(mostInATurn, static_cast<std::int64_t>(driven.turn()));
            mostInATurn = std::max(mostInATurn, std::abs(static_cast<std::int64_t>(depth("REST")) - before));
        }
    }
    void awaitFirstSlice() {
        turnUntil([this] { return depth("FIRST") > 0; });
    }
    wire::Reason finish(Publisher& publisher) try {
        turnUntil([&] { return !publisher.session->isPutPending(); });
        driven.await(publisher.session->finishPut().batch);
        return wire::Reason::None;
    } catch (const core::Refusal& refusal) {
        return refusal.reason();
    }
    void awaitWork(const Publisher& publisher) {
        turnUntil([&] { return !publisher.session->isFinishingWork(); });
    }
    /// What a consumer gets now.
    std::string take(const std::string& name) {
        const auto session = driven.connect();
        core::Consumer& consumer = *driven.open(*session, {{.name = name}}, wire::openOption::inputShared).consumer;
        std::string bodies;
        while (const auto position = consumer.next(core::Consumer::Reads::Background)) {
            bodies += consumer.queue().content(*position).data();
            consumer.takeForGood(*position);
        }
        return bodies;
    }
    bool wereTurnsShort() const { return std::cmp_less(mostInATurn, wide * 4 / 5); }

    DrivenCore driven;
    std::int64_t mostInATurn = 0;
};

} // namespace

class FanoutTest : public QObject {
    Q_OBJECT

private slots:
    void allSubscribersGetTheSameOrder() {
        Site site;
        Publisher one(site.driven), other(site.driven), narrow(site.driven, "u");
        site.manager().subscriptionCommands().define(
            operatorUser, {core::ObjectKind::Subscription, "U", {{Attr::TOPICSTR, "u"}, {Attr::DEST, "LAST"}}}, false);
        QVERIFY(!one.begin("a"));
        QVERIFY(!other.begin("c"));
        site.awaitFirstSlice();
        QCOMPARE(site.take("FIRST"), "");
        QCOMPARE(site.finish(one), wire::Reason::None);
        // A queue is free as soon as it has its copy, and what is put in answer does not pass the others.
        QCOMPARE(site.take("FIRST"), "a");
        QVERIFY(narrow.begin("b"));
        QCOMPARE(site.take("LAST"), "");
        QCOMPARE(site.finish(other), wire::Reason::None);
        site.awaitWork(other);
        QCOMPARE(site.take("LAST"), "abc");
        QCOMPARE(site.depth("REST"), 2 * wide);
        QVERIFY(site.wereTurnsShort());
    }

    void itIsAllOrNoneAcrossACrash() {
        Site site;
        for (const bool commits : {false, true}) {
            Publisher publisher(site.driven);
            QVERIFY(!publisher.begin("a"));
            site.turnUntil([&] { return !publisher.session->isPutPending(); });
            site.driven.turn();
            QVERIFY(site.driven.storedRecords(core::record::partOfWork) > 0);
            if (commits) {
                QCOMPARE(site.finish(publisher), wire::Reason::None);
                QVERIFY(publisher.session->isFinishingWork());
            }
            publisher.session.reset();
            site.driven.crash();
            QCOMPARE(site.depth("FIRST") + site.depth("REST") + site.depth("LAST"), commits ? wide + 2 : 0);
        }
    }

    void aRefusalOrALostPublisherLeavesNothing() {
        Site site;
        core::Definition manager = site.manager().objects().queueManager();
        manager.set(Attr::DEADQ, "");
        site.manager().objectCommands().define(operatorUser, manager, true);
        Publisher publisher(site.driven);
        // The transaction keeps what it had before.
        QVERIFY(!publisher.begin("a", inTransaction));
        QCOMPARE(site.finish(publisher), wire::Reason::None);
        site.alter("LAST", Attr::PUT, "DISABLED");
        QVERIFY(!publisher.begin("b", inTransaction));
        QCOMPARE(site.finish(publisher), wire::Reason::PublicationFailure);
        site.alter("LAST", Attr::PUT, "ENABLED");
        QVERIFY(!publisher.begin("c", inTransaction));
        QCOMPARE(site.finish(publisher), wire::Reason::None);
        QCOMPARE(site.take("FIRST"), "");
        publisher.session->commit();
        site.awaitWork(publisher);
        QCOMPARE(site.take("FIRST") + site.take("LAST"), "acac");

        QVERIFY(!publisher.begin("d"));
        site.turnUntil([&] { return site.depth("LAST") > 0; });
        publisher.session.reset();
        site.turnUntil([&] { return site.depth("REST") == 2 * wide; });
        site.driven.settle();
        QCOMPARE(site.depth("FIRST") + site.depth("LAST"), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::partOfWork), 0U);
        QVERIFY(site.wereTurnsShort());
    }

    void itIsForTheSubscriptionsThatItFound() {
        Site site;
        site.subscribeAsJms("");
        const std::string setAside = core::DeadLetters::retiredName(*site.manager().subscriptions().find("JMS"));
        Publisher publisher(site.driven);
        QVERIFY(!publisher.begin("a"));
        site.awaitFirstSlice();
        site.subscribe("NEW", "NEW");
        site.manager().subscriptionCommands().remove(operatorUser, *site.manager().subscriptions().find("LAST"));
        const std::string successor = site.subscribeAsJms("JMSPriority = 0");
        QCOMPARE(site.finish(publisher), wire::Reason::None);
        site.awaitWork(publisher);
        QCOMPARE(site.depth("NEW") + site.depth(successor), 0U);
        QCOMPARE(site.take("LAST") + site.take(setAside), "aa");

        // A new one gets a retained publication once, whenever it comes.
        QVERIFY(!publisher.begin("b", wire::putOption::retain));
        site.turnUntil([&] { return site.depth("FIRST") > 1; });
        site.subscribe("BEFORE", "LAST");
        QCOMPARE(site.finish(publisher), wire::Reason::None);
        site.subscribe("AFTER", "LAST");
        site.awaitWork(publisher);
        QCOMPARE(site.take("LAST"), "bb");
    }

    void aBurstOfNarrowerOnesYields() {
        Site site(core::Router::mostCopies / 2);
        Publisher publisher(site.driven);
        for (int turn = 0; turn < 2; ++turn, site.driven.turn()) {
            QVERIFY(publisher.begin("a") && !publisher.session->mustYield());
            QVERIFY(publisher.begin("b") && publisher.session->mustYield());
        }
    }

    void aCrashInALargeCommitDropsWhatTheCommitWouldHave() {
        Site site(0);
        site.alter("NEW", Attr::MAXDEPTH, "2");
        site.subscribe("NEW", "NEW", "DROPOLD");
        Publisher publisher(site.driven);
        for (int number = 0; number < 2000; ++number) {
            publisher.begin(std::to_string(number), inTransaction);
        }
        site.driven.await(publisher.session->commit());
        publisher.session.reset();
        site.driven.crash();
        QCOMPARE(site.depth("NEW"), 2U);
        QCOMPARE(site.depth("LAST"), 2000U);
        QCOMPARE(site.driven.storedRecords(core::record::committing), 0U);
        site.driven.crash();
        QCOMPARE(site.take("NEW"), "19981999");
    }

    void aFailedCopyFindsItsSubscriptionAmongManyOfOneQueue() {
        Site site(100);
        const auto session = site.driven.connect();
        const core::Definition unmarked{
            core::ObjectKind::Subscription, "U", {{Attr::TOPICSTR, "u"}, {Attr::DEST, "REST"}, {Attr::DURABLE, "YES"}}};
        session->subscribe({.wanted = unmarked, .mayCreate = true});
        Publisher(site.driven).begin("a");
        Publisher(site.driven, "u").begin("b");
        core::Queue& queue = site.queue("REST");
        auto position = queue.backlog().from(0);
        for (int number = 0; number <= 100; ++number, ++position) {
            const std::string label = number < 100 ? fmt::format("'{}'", number) : "'U'";
            QVERIFY(site.manager().deadLetters().describeFailure(queue, position->second).find(label) !=
                    std::string::npos);
        }
    }

    void aSessionsNamedSubscriptionsAreLeftInSlices() {
        struct Counter final : core::Consumer::Feed {
            explicit Counter(int& itsOffers) : offers(itsOffers) {}
            bool serveOne() override { return ++offers < 0; }
            int& offers;
        };
        constexpr std::size_t many = 3000;
        Site site(0);
        auto session = site.driven.connect();
        int offers = 0;
        std::vector<core::Consumer*> consumers;
        for (std::size_t number = 0; number < many; ++number) {
            const core::Definition wanted{core::ObjectKind::Subscription,
                                          fmt::format("S{}", number),
                                          {{Attr::TOPICSTR, "u"}, {Attr::DESTCLAS, "MANAGED"}, {Attr::DURABLE, "YES"}}};
            consumers.push_back(session->subscribe({.wanted = wanted, .mayCreate = true}).queue->consumer.get());
            consumers.back()->setFeed(std::make_unique<Counter>(offers));
        }
        QVERIFY(Publisher(site.driven, "u").begin("a"));
        consumers.front()->lend(consumers.front()->next().value());
        core::Queue& first = consumers.front()->queue();
        const auto attached = [&site] {
            return std::ranges::count_if(site.manager().subscriptions().all(),
                                         [](const auto& each) { return !each.second->status.users.empty(); });
        };

        const auto closing = core::Session::dispose(std::move(session), core::Ending::Lost).closing;
        // The only message that was lent is back at once, and is blamed.
        QCOMPARE(first.backlog().from(0)->second.failures, 1);
        for (auto before = std::ssize(consumers); !closing.expired(); site.driven.turn()) {
            QCOMPARE(site.manager().sessionServices().closingConnections.size(), 1U);
            QVERIFY(std::exchange(before, attached()) - attached() < std::ssize(consumers) / 2);
        }
        QCOMPARE(attached(), 0);
        QCOMPARE(offers, 0);
        QVERIFY(site.manager().sessionServices().closingConnections.empty());
        QCOMPARE(site.manager().queues().services().totalDepth, many);
    }

    void aSessionsAnonymousSubscriptionsEndInSlices() {
        constexpr std::size_t many = 3000;
        Site site(0);
        const std::string durable = site.subscribeAsJms("");
        auto session = site.driven.connect();
        site.driven.open(*session, {{.name = "NEW"}}, wire::openOption::inputExclusive);
        for (std::size_t number = 0; number < many; ++number) {
            session->subscribe({.wanted = {core::ObjectKind::Subscription,
                                           "",
                                           {{Attr::TOPICSTR, "t"}, {Attr::DESTCLAS, "MANAGED"}, {Attr::DURABLE, "NO"}}},
                                .mayCreate = true});
        }
        core::Session::dispose(std::move(session), core::Ending::Lost);
        const core::Subscriptions::ById& all = site.manager().subscriptions().all();
        QVERIFY(all.size() > many / 2);
        QVERIFY(site.manager().sessions().empty());
        QCOMPARE(site.queue("NEW").status().handles, 0U);
        QVERIFY(Publisher(site.driven).begin("a"));
        site.turnUntil([&] { return all.size() == 3; });
        QCOMPARE(site.take(durable), "a");
        QCOMPARE(site.manager().queues().services().totalDepth, 2U);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::FanoutTest)
#include "fanout_test.moc"
