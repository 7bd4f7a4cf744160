#include "driven_core.hpp"

#include <QTest>

#include <random>

namespace orchard::test {
namespace {

constexpr auto background = core::Consumer::Reads::Background;

/// Chooses by MsgId, in a way that no index serves.
match::Selector unindexed(std::string_view id) {
    return core::compileSelector(fmt::format("JMSMessageID LIKE 'ID:{}%'", wire::toHex(id, false)));
}

struct Item {
    int priority = 4;
    /// 0 for none.
    int group = 0;
    bool isWanted = false;
};

/// A queue whose messages are numbered from 1.
struct Site {
    struct Reader {
        std::unique_ptr<core::Session> session;
        core::Consumer* consumer;
    };

    Site() { driven.defineQueue("Q"); }

    int put(const Item& item, std::int32_t persistence = wire::persistence::no) {
        const auto session = driven.connect();
        wire::Descriptor descriptor{.priority = item.priority,
                                    .persistence = persistence,
                                    .messageId = wire::Id::from(item.isWanted ? "wanted" : "other")};
        descriptor.groupId = wire::Id::from(item.group == 0 ? "" : std::to_string(item.group));
        core::Handle& handle = driven.open(*session, {{.name = "Q"}}, wire::openOption::output);
        driven.await(session->put(handle, descriptor, {}, std::to_string(++count)).batch);
        return count;
    }

    Reader open(bool selects) {
        auto session = driven.connect();
        core::Consumer* consumer =
            driven.open(*session, {{.name = "Q"}}, wire::openOption::inputShared | wire::openOption::browse)
                .consumer.get();
        consumer->seeker().setFilter({selects ? unindexed("wanted") : match::Selector()});
        return {std::move(session), consumer};
    }

    /// 0 for none.
    static int numberAt(core::Consumer& consumer, std::optional<core::Consumer::Position> position) {
        return position ? std::stoi(std::string(consumer.render(*position, core::PropertyForm::AsPut).rest)) : 0;
    }

    DrivenCore driven;
    int count = 0;
};

/// Three consumers take and return messages at random. Each must get what a walk over the whole queue would give it.
class Comparison {
public:
    explicit Comparison(unsigned seed) : random_(seed) {
        for (const bool selects : {true, true, false}) {
            readers_.push_back(site_.open(selects));
        }
    }

    /// Returns what was got and what should have been.
    std::pair<int, int> step() {
        const int reader = below(3);
        core::Consumer& consumer = *readers_[reader].consumer;
        const int choice = below(20);
        if (choice < 6) {
            const Item item{below(3), below(5), below(3) == 0};
            messages_[{-item.priority, site_.put(item)}] = {item};
        } else if (choice < 14) {
            const auto position = consumer.next();
            const int got = Site::numberAt(consumer, position);
            const auto expected =
                std::ranges::find_if(messages_, [&](auto& each) { return mayTake(reader, each.second); });
            if (position && expected != messages_.end() && choice < 12) {
                consumer.lend(*position);
                expected->second.holder = reader;
            }
            return {got, expected != messages_.end() ? expected->first.second : 0};
        } else if (choice < 16) {
            return browse(consumer, reader);
        } else if (choice < 19) {
            consumer.recall(core::Return::Unseen);
            for (auto& [order, message] : messages_) {
                message.holder = message.holder == reader ? nobody : message.holder;
            }
        } else {
            consumer.markSeen(consumer.lastIndex());
            readers_[reader].session->commit();
            std::erase_if(messages_, [reader](const auto& each) { return each.second.holder == reader; });
        }
        return {};
    }

private:
    static constexpr int nobody = -1, takesEverything = 2;
    struct Message {
        Item item;
        int holder = nobody;
    };

    int below(int end) { return static_cast<int>(random_() % end); }
    static bool sees(int reader, const Message& message) {
        return message.holder == nobody && (message.item.isWanted || reader == takesEverything);
    }
    bool mayTake(int reader, const Message& message) const {
        return sees(reader, message) && std::ranges::none_of(messages_, [&](const auto& each) {
                   const Message& other = each.second;
                   return message.item.group != 0 && other.item.group == message.item.group && other.holder != nobody &&
                          other.holder != reader;
               });
    }
    /// Compares the first few messages.
    std::pair<int, int> browse(core::Consumer& consumer, int reader) {
        core::EntryKey key = 0;
        int left = below(4);
        for (const auto& [order, message] : messages_) {
            if (sees(reader, message)) {
                const auto position = consumer.seeker().browseFrom(key);
                if (const int got = Site::numberAt(consumer, position); got != order.second || left-- == 0) {
                    return {got, order.second};
                }
                key = (*position)->first + 1;
            }
        }
        return {Site::numberAt(consumer, consumer.seeker().browseFrom(key)), 0};
    }

    std::mt19937 random_;
    Site site_;
    std::vector<Site::Reader> readers_;
    std::map<std::pair<int, int>, Message> messages_;
};

} // namespace

class SearchTest : public QObject {
    Q_OBJECT

private slots:
    void aSearchFindsWhatAWalkWould() {
        int found = 0;
        for (unsigned seed = 1; seed <= 40; ++seed) {
            Comparison comparison(seed);
            for (int step = 0; step < 600; ++step) {
                const auto [got, expected] = comparison.step();
                QVERIFY2(got == expected,
                         fmt::format("seed {}, step {}: got {}, not {}", seed, step, got, expected).c_str());
                found += got != 0 ? 1 : 0;
            }
        }
        QVERIFY(found > 5000);
    }

    void noPutOrReturnMakesASearchReadTheBacklogAgain() {
        Site site;
        for (int number = 0; number < 500; ++number) {
            site.put({}, wire::persistence::yes);
        }
        site.driven.crash();
        const Site::Reader selecting = site.open(true), plain = site.open(false);
        QVERIFY(!selecting.consumer->next());
        QCOMPARE(site.driven.blockingReads(), 500);

        plain.consumer->lend(plain.consumer->next().value());
        plain.consumer->recall(core::Return::Unseen);
        site.put({.priority = 9});
        QVERIFY(!selecting.consumer->next());
        QCOMPARE(site.driven.blockingReads(), 501);
    }

    void aBusyGroupIsNotRead() {
        Site site;
        for (int number = 0; number < 500; ++number) {
            site.put({.group = 1, .isWanted = true}, wire::persistence::yes);
        }
        site.driven.crash();
        const Site::Reader selecting = site.open(true), plain = site.open(false);
        plain.consumer->lend(plain.consumer->next().value());
        QVERIFY(!selecting.consumer->next());
        QCOMPARE(site.driven.blockingReads(), 0);
        plain.consumer->markSeen(1);
        plain.session->commit();
        QCOMPARE(Site::numberAt(*selecting.consumer, selecting.consumer->next()), 2);
    }

    void aLongSearchTakesSeveralTurnsAndHoldsUpNoShortOne() {
        Site site;
        const int depth = 3 * core::TurnSteps::full;
        while (site.put({}) < depth) {
        }
        site.put({.isWanted = true});
        const Site::Reader deep = site.open(true), shallow = site.open(false);
        shallow.consumer->seeker().setFilter({unindexed("other")});
        int turns = 1;
        std::optional<core::Consumer::Position> found;
        for (; !(found = deep.consumer->next(background)); ++turns) {
            QVERIFY(deep.consumer->seeker().isPending() && turns < 10);
            QVERIFY(!deep.consumer->next(background));
            shallow.consumer->takeForGood(shallow.consumer->next(background).value());
            site.driven.pass(1);
        }
        QCOMPARE(turns, 3);
        QCOMPARE(Site::numberAt(*deep.consumer, found), depth + 1);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::SearchTest)
#include "search_test.moc"
