// Consumers that read ahead share the message groups by their pace.
#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

constexpr int groups = 30;

/// A clone whose window is what it works off in 90 ticks.
class Clone final : public core::Consumer::Feed {
public:
    Clone(core::Session& session, core::Consumer& consumer, std::size_t pace, std::uint32_t batch)
        : session_(session), consumer_(consumer), pace_(pace), batch_(batch) {}

    std::size_t window() const override { return 90 * pace_; }
    bool hasRoom() override { return consumer_.lentCount() < window(); }
    bool serveOne() override {
        const auto next = hasRoom() ? consumer_.next() : std::nullopt;
        if (next) {
            groupsLent_.push_back((*next)->second.message->groupKey);
            consumer_.lend(*next);
        }
        return next.has_value();
    }

    /// It acknowledges after each batch, and when it has nothing left.
    void tick() {
        for (std::size_t step = 0; step < pace_ && !groupsLent_.empty(); ++step) {
            groupsLent_.pop_front();
            if (++handled % batch_ == 0 || groupsLent_.empty()) {
                consumer_.markAcknowledged(handled);
                session_.commit();
            }
        }
    }
    int groupCount() const { return static_cast<int>(std::set(groupsLent_.begin(), groupsLent_.end()).size()); }

    std::uint32_t handled = 0;

private:
    core::Session& session_;
    core::Consumer& consumer_;
    std::size_t pace_;
    std::uint32_t batch_;
    std::deque<std::int64_t> groupsLent_;
};

struct Site {
    explicit Site(int messages) {
        driven.defineQueue("Q");
        const auto session = driven.connect();
        core::Handle& handle = driven.open(*session, {{.name = "Q"}}, wire::openOption::output);
        for (int number = 0; number < messages; ++number) {
            wire::Descriptor descriptor{.persistence = wire::persistence::no};
            descriptor.groupId = wire::Id::from(std::to_string(number % groups));
            session->put(handle, descriptor, {}, "x");
        }
    }

    /// It is lent all that it can get before the next one joins.
    void join(std::size_t pace, std::uint32_t batch) {
        core::Session& session = *sessions.emplace_back(driven.connect());
        core::Consumer& consumer = *driven.open(session, {{.name = "Q"}}, wire::openOption::inputShared).consumer;
        auto clone = std::make_unique<Clone>(session, consumer, pace, batch);
        clones.push_back(clone.get());
        consumer.setFeed(std::move(clone));
        driven.manager().dispatch();
    }

    /// The first `stuck` clones do nothing.
    void run(int ticks, std::size_t stuck = 0) {
        for (; ticks > 0; --ticks) {
            for (std::size_t index = stuck; index < clones.size(); ++index) {
                clones[index]->tick();
                driven.manager().dispatch();
            }
        }
    }

    DrivenCore driven;
    std::vector<std::unique_ptr<core::Session>> sessions;
    std::vector<Clone*> clones;
};

} // namespace

class GroupsTest : public QObject {
    Q_OBJECT

private slots:
    void clonesGetGroupsByTheirPace_data() {
        QTest::addColumn<QList<int>>("paces");
        QTest::addColumn<int>("batch");
        for (const int batch : {1, 20, 45}) {
            QTest::addRow("equal, batch %d", batch) << QList{1, 1, 1} << batch;
            QTest::addRow("fast first, batch %d", batch) << QList{4, 1, 1} << batch;
            QTest::addRow("fast last, batch %d", batch) << QList{1, 1, 4} << batch;
        }
    }

    void clonesGetGroupsByTheirPace() {
        QFETCH(QList<int>, paces);
        QFETCH(int, batch);
        const int allPaces = std::accumulate(paces.begin(), paces.end(), 0);
        Site site(1000 * allPaces);
        for (const int pace : paces) {
            site.join(pace, batch);
        }
        QCOMPARE(site.clones[0]->groupCount(), groups);
        site.run(700);
        for (qsizetype index = 0; index < paces.size(); ++index) {
            const Clone& clone = *site.clones[index];
            const QString found =
                QString("%1: %2 groups, %3 handled").arg(index).arg(clone.groupCount()).arg(clone.handled);
            QVERIFY2(std::abs(clone.groupCount() - groups * paces[index] / allPaces) <= 2, qPrintable(found));
            // It has waited only for the first clone's first window.
            QVERIFY2(std::cmp_greater_equal(clone.handled, 600 * paces[index]), qPrintable(found));
        }
    }

    void aStuckCloneDoesNotKeepAnotherFromReadingAhead() {
        Site site(9000);
        site.join(1, 1);
        site.join(1, 1);
        std::swap(site.clones[0], site.clones[1]);
        site.run(1150, 1);
        const core::Consumer& working = *site.sessions[0]->handles().begin()->second.consumer;
        QCOMPARE(site.clones[1]->handled, 1150U);
        QVERIFY2(working.lentCount() >= 60, qPrintable(QString::number(working.lentCount())));
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::GroupsTest)
#include "groups_test.moc"
