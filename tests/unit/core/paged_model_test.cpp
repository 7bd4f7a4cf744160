// Queues that are many times as deep as their memory, against a model that keeps everything in one sorted map.

#include "driven_core.hpp"

#include <QTest>

#include <random>

namespace orchard::test {
namespace {

using core::Attr;
using core::Consumer;

/// Leaves queues 3 MiB.
constexpr std::size_t tinyBudget = (35 << 20) / 7 * 8;
/// Delays and lifetimes are whole epochs, and the clock jumps by whole epochs. Turns move it much less.
constexpr core::Millis epoch = 10'000'000;
constexpr int nobody = -1;

struct Message {
    int number = 0;
    int group = 0;
    int correlation = 0;
    bool isPersistent = false;
    int readyIn = 0;
    int expiredIn = INT_MAX;
    int holder = nobody;
    bool wasSeen = false;
    /// Each copy has its own, which is known once it has been read.
    std::string id;
};
/// By descending priority, then by number.
using Messages = std::map<std::pair<int, int>, Message>;

wire::Id idOf(int number) {
    return wire::Id::from(number != 0 ? std::to_string(number) : "");
}

/// Each publication goes to the queues A and B, so they share its body. Three readers work on each.
class PagedComparison {
public:
    explicit PagedComparison(unsigned seed) : random_(seed) {
        for (const std::string name : {"A", "B"}) {
            driven_.defineQueue(name);
            driven_.manager().subscriptionCommands().define(
                {.isSystem = true},
                {core::ObjectKind::Subscription,
                 name,
                 {{Attr::TOPICSTR, "t"}, {Attr::DEST, name}, {Attr::DESTCORL, std::string(48, '0')}}},
                false);
        }
        driven_.await(driven_.manager().journal().latest());
        connect();
    }

    void step() {
        const int choice = below(100), reader = below(readerCount);
        if (choice < 20) {
            publish(below(400));
        } else if (choice < 60) {
            for (int left = below(60); left > 0 && take(reader); --left) {
            }
        } else if (choice < 68) {
            browse(reader);
        } else if (choice < 76) {
            chooseFilter(reader);
        } else if (choice < 90) {
            acknowledge(reader);
        } else if (choice < 96) {
            giveBack(reader);
        } else if (choice < 98) {
            ++epoch_;
            driven_.pass(epoch);
            driven_.settle();
        } else {
            crash();
        }
        driven_.turn();
        mostPaged = std::max(mostPaged, queue(0).pagedCount());
    }

    void drain() {
        epoch_ += 3;
        driven_.pass(3 * epoch);
        driven_.settle();
        for (int reader = 0; reader < readerCount; ++reader) {
            giveBack(reader);
        }
        for (const int reader : {0, 1}) {
            setFilter(reader, {});
            for (int count = 1; take(reader); ++count) {
                if (count % 100 == 0) {
                    acknowledge(reader);
                }
            }
            acknowledge(reader);
        }
        driven_.pass(10 * epoch);
        driven_.settle();
        require(driven_.blockingReads() == 0, "the core has waited for the store");
        require(queue(0).status().depth + queue(1).status().depth == 0, "a depth is left");
        require(driven_.storedEntries() + driven_.store().bodyCount() == 0, "rows are left");
        require(driven_.storedRecords(core::record::page) + driven_.storedRecords(core::record::erasing) == 0,
                "records are left");
    }

    std::size_t mostPaged = 0;
    int deliveries = 0;

private:
    static constexpr int readerCount = 6;
    struct Wish {
        std::string id;
        int correlation = 0;
        /// Stands for a selector that no index serves.
        bool onlyPersistent = false;
    };
    struct Reader {
        std::unique_ptr<core::Session> session;
        Consumer* consumer = nullptr;
        Wish wish;
        std::vector<Messages::iterator> held;
    };

    static void require(bool holds, const std::string& difference) {
        if (!holds) {
            throw std::runtime_error(difference);
        }
    }
    int below(int end) { return static_cast<int>(random_() % end); }
    bool chance(int oneIn) { return below(oneIn) == 0; }
    core::Queue& queue(int reader) { return *driven_.manager().queues().find(reader % 2 == 0 ? "A" : "B"); }

    void connect() {
        for (int index = 0; index < readerCount; ++index) {
            Reader& reader = readers_[index];
            reader.session = driven_.connect();
            reader.consumer = driven_
                                  .open(*reader.session, {{.name = queue(index).name()}},
                                        wire::openOption::inputShared | wire::openOption::browse)
                                  .consumer.get();
        }
    }

    void publish(int count) {
        const auto session = driven_.connect();
        core::Handle& handle = driven_.open(*session, {{.type = wire::object::topic}, "t"}, wire::openOption::output);
        // Some bursts are plain, so that whole pages are alike.
        const int oneIn = chance(2) ? 4 : 100'000;
        core::BatchNumber batch = core::nothingToSync;
        for (; count > 0; --count) {
            const int priority = chance(oneIn) ? below(3) : 1, delay = chance(oneIn) ? below(3) : 0,
                      life = chance(oneIn) ? 1 + below(4) : 0;
            const Message message{.number = ++lastNumber_,
                                  .group = chance(oneIn) ? 1 + below(6) : 0,
                                  .correlation = chance(oneIn) ? 1 + below(200) : 0,
                                  .isPersistent = !chance(oneIn),
                                  .readyIn = epoch_ + delay,
                                  .expiredIn = life > 0 ? epoch_ + life : INT_MAX};
            wire::Descriptor descriptor{.expiry = life > 0 ? static_cast<int>(life * epoch / 100) : wire::unlimited,
                                        .priority = priority,
                                        .persistence =
                                            message.isPersistent ? wire::persistence::yes : wire::persistence::no,
                                        .messageId = idOf(message.number),
                                        .correlationId = idOf(message.correlation)};
            descriptor.groupId = idOf(message.group);
            batch = std::max(batch,
                             session->put(handle, descriptor, {}, std::to_string(message.number), delay * epoch).batch);
            for (Messages& messages : queues_) {
                messages[{-priority, message.number}] = message;
            }
            if (count % 100 == 0) {
                driven_.turn();
            }
        }
        driven_.await(batch);
    }

    void setFilter(int reader, const Wish& wish) {
        const std::string selector = wish.onlyPersistent ? "JMSDeliveryMode <> 'NON_PERSISTENT'"
                                     : !wish.id.empty()  ? "JMSMessageID = 'ID:" + wish.id + "'"
                                                         : "";
        readers_[reader].wish = wish;
        readers_[reader].consumer->seeker().setFilter(
            {core::compileSelector(selector), {.correlationId = idOf(wish.correlation)}});
    }

    void chooseFilter(int reader) {
        const int kind = below(5);
        std::string id;
        for (const auto& [order, message] : queues_[reader % 2]) {
            id = kind == 0 && !message.id.empty() && chance(20) ? message.id : id;
        }
        setFilter(reader, {id, kind == 1 ? 1 + below(200) : 0, kind == 2});
    }

    bool sees(int reader, const Message& message) const {
        const Wish& wish = readers_[reader].wish;
        return message.holder == nobody && message.readyIn <= epoch_ && epoch_ < message.expiredIn &&
               (wish.id.empty() || wish.id == message.id) &&
               (wish.correlation == 0 || wish.correlation == message.correlation) &&
               (!wish.onlyPersistent || message.isPersistent);
    }

    /// Repeats the search until it has ended and its body is at hand.
    std::optional<Consumer::Position> find(Consumer& consumer, const auto& search) {
        for (int turns = 0; turns < 2000; ++turns) {
            const std::optional<Consumer::Position> found = search();
            if (found ? consumer.seeker().pageIn(*found) : !consumer.seeker().isPending()) {
                return found;
            }
            driven_.turn();
        }
        throw std::runtime_error("a search does not end");
    }

    static void compare(Consumer& consumer, std::optional<Consumer::Position> found, Message* expected) {
        const std::string got = found ? std::string(consumer.render(*found, core::PropertyForm::Stripped).rest) : "0";
        const int number = expected != nullptr ? expected->number : 0;
        require(got == std::to_string(number), fmt::format("got {}, not {}", got, number));
        require(!found || !expected->wasSeen || (*found)->second.backouts > 0, got + " came again without a flag");
        if (found) {
            expected->id =
                wire::toHex(consumer.render(*found, core::PropertyForm::Stripped).descriptor.messageId.view(), false);
        }
    }

    bool take(int reader) {
        std::set<int> busy;
        for (int other = reader % 2; other < readerCount; other += 2) {
            for (const Messages::iterator held : readers_[other].held) {
                busy.insert(other != reader ? held->second.group : 0);
            }
        }
        busy.erase(0);
        Messages& messages = queues_[reader % 2];
        const auto expected = std::ranges::find_if(
            messages, [&](const auto& each) { return sees(reader, each.second) && !busy.contains(each.second.group); });
        Consumer& consumer = *readers_[reader].consumer;
        const auto found = find(consumer, [&] { return consumer.next(Consumer::Reads::Background); });
        compare(consumer, found, expected != messages.end() ? &expected->second : nullptr);
        if (found) {
            driven_.await(consumer.lend(*found));
            expected->second.holder = reader;
            expected->second.wasSeen = true;
            readers_[reader].held.push_back(expected);
            ++deliveries;
        }
        return found.has_value();
    }

    void browse(int reader) {
        Consumer& consumer = *readers_[reader].consumer;
        core::EntryKey key = 0;
        const auto next = [&] { return consumer.seeker().browseFrom(key, Consumer::Reads::Background); };
        int left = chance(4) ? 1500 : 10;
        for (auto& [order, message] : queues_[reader % 2]) {
            if (sees(reader, message)) {
                const auto found = find(consumer, next);
                compare(consumer, found, &message);
                key = found.value()->first + 1;
                if (left-- == 0) {
                    return;
                }
            }
        }
        compare(consumer, find(consumer, next), nullptr);
    }

    void acknowledge(int index) {
        Reader& reader = readers_[index];
        reader.consumer->markSeen(reader.consumer->lastIndex());
        driven_.await(reader.session->commit());
        for (const Messages::iterator held : std::exchange(reader.held, {})) {
            queues_[index % 2].erase(held);
        }
    }

    void giveBack(int index) {
        driven_.await(readers_[index].consumer->recall(core::Return::Seen));
        for (const Messages::iterator held : std::exchange(readers_[index].held, {})) {
            held->second.holder = nobody;
        }
    }

    void crash() {
        require(driven_.blockingReads() == 0, "the core has waited for the store");
        readers_ = {};
        driven_.crash();
        for (Messages& messages : queues_) {
            std::erase_if(messages, [](const auto& each) { return !each.second.isPersistent; });
            for (auto& [order, message] : messages) {
                message.holder = nobody;
            }
        }
        connect();
    }

    std::mt19937 random_;
    DrivenCore driven_{tinyBudget};
    std::array<Reader, readerCount> readers_;
    std::array<Messages, 2> queues_;
    int epoch_ = 0;
    int lastNumber_ = 0;
};

} // namespace

class PagedModelTest : public QObject {
    Q_OBJECT

private slots:
    void pagedQueuesDeliverWhatTheModelDoes() {
        const int seeds = std::max(qEnvironmentVariableIntValue("ORCHARD_SEEDS"), 4);
        for (int seed = 1; seed <= seeds; ++seed) {
            PagedComparison comparison(static_cast<unsigned>(seed));
            int step = 0;
            try {
                for (; step < 250; ++step) {
                    comparison.step();
                }
                comparison.drain();
            } catch (const std::runtime_error& difference) {
                QFAIL(fmt::format("seed {}, step {}: {}", seed, step, difference.what()).c_str());
            }
            QVERIFY(comparison.mostPaged > 2000);
            QVERIFY(comparison.deliveries > 5000);
        }
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::PagedModelTest)
#include "paged_model_test.moc"
