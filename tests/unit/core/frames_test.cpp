// Two queue managers are given the same work at random. One takes frames whole where it can, and the other takes their
// messages one by one. Nothing that a client or an administrator sees may differ.
#include "driven_core.hpp"

#include <wire/rfh2.hpp>

#include <QTest>

#include <random>

namespace orchard::test {
namespace {

using core::Attr;
constexpr std::int32_t streamed = wire::putOption::asyncResponse | wire::putOption::noSyncpoint;

struct FrameFeed final : core::Consumer::Feed {
    bool takesFrames() const override { return true; }
    bool serveOne() override { return false; }
};

class Site {
public:
    Site(bool takesWhole, unsigned seed, std::size_t budget) : driven(budget), takesWhole_(takesWhole), random_(seed) {
        wire::Rfh2Writer(header_, wire::ByteOrder::Big, {}).addFolder("<mcd><Msd>jms_bytes</Msd></mcd>");
        driven.manager().objectCommands().define({.isSystem = true},
                                                 {core::ObjectKind::LocalQueue, "Q", {{Attr::MAXDEPTH, "150"}}}, false);
        targets_ = {&driven.open(*sender_, {{.name = "Q"}}, wire::openOption::output),
                    &driven.open(*sender_, {{.type = wire::object::topic}, "t"}, wire::openOption::output)};
        for (std::size_t index = 0; index < readers_.size(); ++index) {
            attach(index);
        }
    }

    /// Does one thing, and describes the outcome.
    std::string step() {
        seen_.clear();
        const std::size_t index = below(readers_.size());
        auto& [session, consumer] = readers_[index];
        const auto someIndex = [this, &consumer = *consumer] {
            return consumer.lastIndex() - static_cast<std::uint32_t>(below(2) * below(consumer.lentCount() + 1));
        };
        if (const std::size_t choice = below(100); choice < 22) {
            putFrame();
        } else if (choice < 26) {
            putUnusual();
        } else if (choice < 62) {
            lend(*consumer, 1 + below(30));
        } else if (choice < 84) {
            consumer->markAcknowledged(someIndex());
            driven.await(session->commit());
        } else if (choice < 88) {
            consumer->markSeen(someIndex());
        } else if (choice < 90) {
            consumer->recallAfter(someIndex());
        } else if (choice < 91) {
            driven.await(session->rollBack());
        } else if (choice < 92) {
            session->end(below(2) == 0 ? core::Ending::Lost : core::Ending::Orderly);
            attach(index);
        } else if (choice < 94) {
            browse(consumer->queue());
        } else {
            driven.pass(static_cast<core::Millis>(below(120)));
        }
        return seen_ + figures();
    }

    std::string drain() {
        seen_.clear();
        driven.pass(100'000);
        for (auto& [session, consumer] : readers_) {
            for (int round = 0; round < 10'000 && consumer->queue().status().depth > 0; ++round) {
                lend(*consumer, 100);
                consumer->markAcknowledged(consumer->lastIndex());
                driven.await(session->commit());
            }
        }
        driven.pass(1000);
        driven.settle();
        return seen_ + figures();
    }

    DrivenCore driven;
    std::size_t lentInFrames = 0;

private:
    struct Reader {
        std::unique_ptr<core::Session> session;
        core::Consumer* consumer = nullptr;
    };

    std::size_t below(std::size_t bound) { return random_() % bound; }

    /// The first reads the queue. The others are subscribers, of which the last takes no frames.
    void attach(std::size_t index) {
        auto& [session, consumer] = readers_[index];
        session = driven.connect();
        core::SubscribeRequest request{
            .wanted = {core::ObjectKind::Subscription,
                       "S" + std::to_string(index),
                       {{Attr::TOPICSTR, "t"}, {Attr::DESTCLAS, "MANAGED"}, {Attr::DURABLE, "YES"}}},
            .mayCreate = true,
            .mayResume = true};
        consumer = index == 0 ? driven.open(*session, {{.name = "Q"}}, wire::openOption::inputShared).consumer.get()
                              : session->subscribe(std::move(request)).queue->consumer.get();
        consumer->setBackOff({.first = index == 1 ? 50 : 0});
        if (index + 1 < readers_.size()) {
            consumer->setFeed(std::make_unique<FrameFeed>());
        }
    }

    wire::Id newId() { return wire::Id::from(std::to_string(++count_)); }

    void put(core::Handle& target, wire::Descriptor descriptor, std::string_view data) try {
        driven.await(sender_->put(target, descriptor, {.options = streamed}, data).batch);
    } catch (const core::Refusal& refusal) {
        seen_ += fmt::format("refused with {}\n", static_cast<int>(refusal.reason()));
    }

    void putFrame() {
        std::string items;
        for (std::size_t left = 1 + below(20); left > 0; --left) {
            const std::string properties = below(2) == 0 ? "" : fmt::format("<usr><n>{}</n></usr>", below(2000));
            wire::FrameItem{newId(), properties, std::string(below(40), 'x')}.write(items);
        }
        const wire::Frame frame{{.format = wire::format::rfh2,
                                 .priority = below(8) == 0 ? static_cast<std::int32_t>(below(10)) : 4,
                                 .persistence = below(30) == 0 ? wire::persistence::yes : wire::persistence::no},
                                header_,
                                items};
        core::Handle& target = *targets_[below(2)];
        if (takesWhole_ && sender_->putWhole(target, frame, wire::summarize(frame), streamed)) {
            return;
        }
        std::string data;
        for (std::string_view rest = items; !rest.empty();) {
            const wire::FrameItem item = wire::FrameItem::take(rest);
            wire::Descriptor descriptor = frame.descriptor;
            descriptor.messageId = item.messageId;
            frame.unpack(item, data);
            put(target, descriptor, data);
        }
    }

    void putUnusual() {
        const wire::Descriptor descriptor{.expiry = below(3) == 0 ? 1 : wire::unlimited,
                                          .format = wire::format::rfh2,
                                          .priority = static_cast<std::int32_t>(3 + below(3)),
                                          .persistence = static_cast<std::int32_t>(below(2)),
                                          .messageId = newId(),
                                          .groupId = wire::Id::from(below(3) == 0 ? "g" : "")};
        put(*targets_[below(2)], descriptor, header_);
    }

    void note(core::EntryKey key, wire::Descriptor descriptor, std::string_view data) {
        descriptor.version = 2;
        seen_ += fmt::format("{:x} {} {}\n", key,
                             wire::toHex({reinterpret_cast<const char*>(&descriptor), sizeof descriptor}),
                             wire::toHex(data));
    }

    void note(core::Consumer& consumer, core::Consumer::Position position) {
        const core::Outgoing message = consumer.render(position, core::PropertyForm::JmsRfh2);
        note(position->first, message.descriptor, message.head + std::string(message.rest));
    }

    void note(const core::FrameRange& range) {
        wire::Frame frame = range.frame->frame();
        std::string data;
        core::EntryKey key = range.key;
        for (std::string_view items = range.items(); !items.empty(); ++lentInFrames) {
            const wire::FrameItem item = wire::FrameItem::take(items);
            frame.descriptor.messageId = item.messageId;
            frame.unpack(item, data);
            note(key++, frame.descriptor, data);
        }
    }

    void lend(core::Consumer& consumer, std::size_t most) {
        for (const std::size_t end = consumer.lentCount() + most; consumer.lentCount() < end;) {
            if (consumer.nextFramed() != nullptr) {
                note(consumer.lendFramed(end - consumer.lentCount()));
            } else if (const std::optional<core::Consumer::Position> position = consumer.next()) {
                note(consumer, *position);
                driven.await(consumer.lend(*position));
            } else {
                return;
            }
        }
    }

    void browse(core::Queue& queue) {
        core::UnitOfWork work(driven.manager().env());
        core::Consumer browser(queue, work);
        for (auto found = browser.seeker().browseFrom(0); found;
             found = browser.seeker().browseFrom((*found)->first + 1)) {
            note(browser, *found);
        }
    }

    std::string figures() {
        const core::Counters& counters = driven.manager().env().counters;
        std::string text = fmt::format("{} in all;", driven.manager().queues().services().totalDepth);
        const auto add = [&text](const core::Traffic& traffic) {
            text += fmt::format(" {}/{}", traffic.messages(), traffic.bytes());
        };
        std::ranges::for_each(std::array{counters.puts, counters.publications, counters.copies, counters.gets}, add);
        for (const auto& [session, consumer] : readers_) {
            const core::QueueStatus& status = consumer->queue().status();
            text +=
                fmt::format("\ndepth {}/{}, held {}, lent {}/{}, last {} {};", status.depth, status.bytes, status.held,
                            consumer->lentCount(), consumer->lentBytes(), status.lastPut, status.lastGet);
            std::ranges::for_each(std::array{status.puts, status.gets}, add);
        }
        return text;
    }

    bool takesWhole_;
    std::mt19937 random_;
    std::string header_;
    std::unique_ptr<core::Session> sender_ = driven.connect();
    std::array<core::Handle*, 2> targets_{};
    std::array<Reader, 4> readers_;
    int count_ = 0;
    std::string seen_;
};

} // namespace

class FramesTest : public QObject {
    Q_OBJECT

private slots:
    void aFrameIsLikeItsMessagesPutOneByOne_data() {
        QTest::addColumn<std::size_t>("budget");
        QTest::newRow("default") << core::CoreOptions().memoryBudget;
        QTest::newRow("room for few") << (std::size_t{40'100} << 10);
    }
    void aFrameIsLikeItsMessagesPutOneByOne() {
        QFETCH(std::size_t, budget);
        std::size_t lentInFrames = 0;
        for (unsigned seed = 1; seed <= 20; ++seed) {
            Site whole(true, seed, budget);
            Site oneByOne(false, seed, budget);
            for (int step = 0; step < 600; ++step) {
                const std::string where = fmt::format("seed {}, step {}\n", seed, step);
                const std::string actual = whole.step();
                const std::string expected = oneByOne.step();
                QVERIFY2(actual == expected, (where + actual + "\ninstead of\n" + expected).c_str());
            }
            QCOMPARE(whole.drain(), oneByOne.drain());
            const core::QueueServices& services = whole.driven.manager().queues().services();
            QCOMPARE((std::array{services.totalDepth, services.frames.messages, services.frames.bytes}),
                     (std::array<std::size_t, 3>{}));
            QCOMPARE(whole.driven.manager().env().memory.taken(), oneByOne.driven.manager().env().memory.taken());
            lentInFrames += whole.lentInFrames;
        }
        QVERIFY2(lentInFrames > 2000, std::to_string(lentInFrames).c_str());
    }
};

} // namespace orchard::test

QTEST_GUILESS_MAIN(orchard::test::FramesTest)
#include "frames_test.moc"
