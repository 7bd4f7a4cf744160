#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

constexpr auto background = core::Consumer::Reads::Background;

/// A queue of 3,000 paged-out messages, which are many times what PageIns keeps. Every thousandth is wanted.
struct DeepQueue {
    DeepQueue() {
        driven.defineQueue("Q");
        session = driven.connect();
        core::Handle& handle = driven.open(*session, {{.name = "Q"}}, wire::openOption::output);
        for (int number = 1; number <= 3000; ++number) {
            wire::Descriptor descriptor{.priority = 0,
                                        .persistence = wire::persistence::yes,
                                        .messageId = wire::Id::from(number % 1000 == 0 ? "wanted" : "other")};
            driven.await(session->put(handle, descriptor, {}, fmt::format("{:<2000}", number)).batch);
        }
        session.reset();
        driven.crash();
        session = driven.connect();
        consumer = driven.open(*session, {{.name = "Q"}}, wire::openOption::inputShared | wire::openOption::browse)
                       .consumer.get();
    }

    /// Repeats the search until its body is at hand, and gives up if it makes no progress.
    std::optional<core::Consumer::Position> find(const auto& search) {
        for (int tries = 0; tries < 200; ++tries) {
            const std::optional<core::Consumer::Position> found = search();
            if (found ? consumer->seeker().pageIn(*found) : !consumer->seeker().isPending()) {
                return found;
            }
            driven.read();
        }
        throw std::runtime_error("the search does not end");
    }

    int numberAt(core::Consumer::Position position) const {
        return std::stoi(std::string(consumer->render(position, core::PropertyForm::AsPut).rest));
    }

    DrivenCore driven{64 << 20};
    std::unique_ptr<core::Session> session;
    core::Consumer* consumer = nullptr;
};

} // namespace

class PagingTest : public QObject {
    Q_OBJECT

private slots:
    void aDrainNeverBlocksOnTheStore() {
        DeepQueue deep;
        int count = 0;
        while (const auto found = deep.find([&] { return deep.consumer->next(background); })) {
            QCOMPARE(deep.numberAt(*found), ++count);
            deep.consumer->takeForGood(*found);
        }
        QCOMPARE(count, 3000);
        QCOMPARE(deep.driven.blockingReads(), 0);
    }

    void aSearchGoesOnWhereItHadToWait_data() {
        QTest::addColumn<bool>("browses");
        QTest::newRow("get") << false;
        QTest::newRow("browse") << true;
    }
    void aSearchGoesOnWhereItHadToWait() {
        QFETCH(bool, browses);
        DeepQueue deep;
        deep.consumer->seeker().setFilter({core::compileSelector("JMSMessageID LIKE 'ID:77616e746564%'")});
        std::vector<int> numbers;
        core::EntryKey key = 0;
        while (const auto found = deep.find([&] {
            return browses ? deep.consumer->seeker().browseFrom(key, background) : deep.consumer->next(background);
        })) {
            numbers.push_back(deep.numberAt(*found));
            key = (*found)->first + 1;
            if (!browses) {
                deep.consumer->takeForGood(*found);
            }
        }
        QCOMPARE(numbers, (std::vector{1000, 2000, 3000}));
        QCOMPARE(deep.driven.blockingReads(), 0);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::PagingTest)
#include "paging_test.moc"
