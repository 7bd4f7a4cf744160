#include "fixture.hpp"

#include <orchard/jndi.hpp>
#include <support/reserved_port.hpp>
#include <support/temporary_folder.hpp>

#include <iostream>
#include <list>
#include <set>
#include <tuple>

using namespace kit;
using orchard::test::Process;
using orchard::test::ReservedPort;
using orchard::test::waitUntil;

namespace {

const std::string samples = ORCHARD_SOURCE "/samples/artemis";
const std::string apples = "Price.Fruit.Apples";
constexpr std::chrono::seconds javaPatience{180};

/// An Artemis in a process of its own, from one of the sample configurations.
class Server {
public:
    Server(const std::string& file, const ReservedPort& self, const ReservedPort& other)
        : process_{{.arguments = {"java", "-Dself=" + self.address(), "-Dother=" + other.address(),
                                  "-Dcluster.password=orchard", "Server", samples + "/" + file},
                    .folder = data_.path()}} {}

    /// A client cannot tell why a server is silent, so a failed test shows the server's threads and log.
    ~Server() {
        if (QTest::currentTestFailed()) {
            process_.signal(SIGQUIT);
            std::ignore = process_.waitForOut("\nHeap\n"); // The last part of a thread dump.
            std::cerr << process_.out() << process_.err();
        }
    }

    Artemis control() const {
        if (!process_.waitForLines(1, javaPatience)) {
            throw std::runtime_error("Artemis did not start: " + process_.err());
        }
        return Artemis{std::stoi(process_.out().substr(std::string_view{"control "}.size()))};
    }

    /// Waits until a question gets this answer.
    bool comesToSay(const std::string& question, const std::string& answer) const {
        return waitUntil([&, server = control()] { return server.ask(question) == answer; }, javaPatience);
    }

    void kill() { process_.kill(); }

private:
    orchard::test::TemporaryFolder data_;
    Process process_;
};

/// The same program that runs against a queue manager, in the folder of the other directory file.
orchard::test::Command sample(const std::string& name, const std::string& servers) {
    return {{ORCHARD_BUILD "/samples/" + name}, {{"ARTEMIS_SERVERS", servers}}, samples};
}

/// Publishes the numbers from 0, persistently and as fast as they are confirmed, until it is stopped.
class Publisher {
public:
    explicit Publisher(const std::string& servers) {
        qputenv("ARTEMIS_SERVERS", servers.c_str());
        const orchard::jndi::InitialContext directory{samples + "/directory.json"};
        // The two servers of a pair count as one broker.
        connection_ = with(directory.lookup<jms::ConnectionFactory>("jms/Prices"), {{"CLIENTRECONNECTOPTIONS", "QMGR"}})
                          .createConnection();
        task_.emplace(
            [this, producer = connection_.createSession().createProducer(directory.lookup<jms::Topic>("jms/Apples"))] {
                for (; !stopping_; ++confirmed_) {
                    producer.send(jms::TextMessage{std::to_string(confirmed_)});
                }
            });
    }
    /// Closing also ends a send that waits for a server.
    ~Publisher() { connection_.close(); }

    bool confirmsMore(std::size_t count) const {
        return waitUntil([this, goal = confirmed_ + count] { return confirmed_ >= goal; }, javaPatience);
    }

    /// How many were confirmed. Throws if a send failed.
    std::size_t stop() {
        stopping_ = true;
        return task_->finishes() ? confirmed_.load() : throw std::runtime_error("a send hangs");
    }

private:
    std::atomic<bool> stopping_ = false;
    std::atomic<std::size_t> confirmed_ = 0;
    jms::Connection connection_;
    std::optional<Task> task_;
};

/// What the clones have printed.
struct Tally {
    explicit Tally(const std::list<Process>& clones) {
        for (const Process& clone : clones) {
            for (const std::string& line : clone.lines()) {
                repeats += handled.insert(std::stoi(line)).second ? 0 : 1;
            }
        }
    }

    std::set<int> handled;
    int repeats = 0;
};

void verifyNothingLost(const std::list<Process>& clones, std::size_t confirmed) {
    const bool complete = waitUntil([&] { return Tally{clones}.handled.size() >= confirmed; });
    const Tally tally{clones};
    qInfo("confirmed %zu, handled %zu, repeats %d", confirmed, tally.handled.size(), tally.repeats);
    QVERIFY(complete);
    QCOMPARE(*tally.handled.rbegin() + 1, static_cast<int>(confirmed));
}

} // namespace

class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_ARTEMIS(); }

    void theOtherSamplesRunUnchanged() {
        const orchard::test::Outcome outcome = run(sample("request_reply", Artemis::shared()->address()));
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "Apples cost 1.25 on TEMP/pricing/");
    }

    void clonesLoseNothingWhenTheLiveServerOfAPairIsKilled() {
        const ReservedPort first, second;
        Server live{"primary.xml", first, second}, backup{"backup.xml", second, first};
        QVERIFY(live.comesToSay("replicating", "true") && backup.comesToSay("replicating", "true"));
        const std::string both = first.address() + "," + second.address();
        std::list<Process> clones;
        for (int count = 0; count < 3; ++count) {
            clones.emplace_back(sample("cloned_subscriber", both));
            VERIFY_LISTENING(clones.back());
        }
        Publisher publisher{both};
        QVERIFY(publisher.confirmsMore(500));
        // A clone that stands still holds messages unacknowledged, so the backup is sure to have a backlog to show.
        clones.front().signal(SIGSTOP);
        QVERIFY(publisher.confirmsMore(200));

        live.kill();
        const std::size_t handledBefore = clones.front().lineCount();
        clones.front().signal(SIGCONT);
        QVERIFY(publisher.confirmsMore(500));
        QVERIFY(backup.comesToSay("consumers " + apples, "3"));
        QVERIFY(publisher.confirmsMore(100));
        verifyNothingLost(clones, publisher.stop());
        QVERIFY(clones.front().lineCount() > handledBefore);
        for (const Process& clone : clones) {
            QVERIFY2(clone.isRunning(), clone.err().c_str());
        }
    }

    void clonesOnTwoMembersOfAClusterShareTheSubscription() {
        const ReservedPort first, second;
        Server one{"member.xml", first, second}, two{"member.xml", second, first};
        one.control();
        two.control();
        std::list<Process> clones;
        for (const std::string& member : {first.address(), second.address()}) {
            clones.emplace_back(sample("cloned_subscriber", member));
            VERIFY_LISTENING(clones.back());
        }
        QVERIFY(one.comesToSay("consumers " + apples, "2") && two.comesToSay("consumers " + apples, "2"));
        Publisher shared{first.address()};
        QVERIFY(shared.confirmsMore(300));
        QVERIFY(clones.front().waitForLines(50) && clones.back().waitForLines(50));
        QCOMPARE(Tally{clones}.repeats, 0);

        // What waits for a dead clone on its member has to cross to the other.
        clones.back().signal(SIGSTOP);
        QVERIFY(shared.confirmsMore(100));
        clones.back().kill();
        QVERIFY(shared.confirmsMore(100));
        verifyNothingLost(clones, shared.stop());

        const jms::ConnectionFactory either =
            with(one.control().factory(),
                 {{"CONNECTIONNAMELIST", first.address() + "," + second.address()}, {"CLIENTRECONNECTTIMEOUT", 2}});
        const Client loyal{with(either, {{"CLIENTRECONNECTOPTIONS", "QMGR"}})},
            roaming{with(either, {{"CLIENTRECONNECTOPTIONS", "ANY"}, {"CLIENTRECONNECTTIMEOUT", 60}})};
        const jms::MessageConsumer stranded = loyal.session.createConsumer(jms::Topic{"other"});
        one.kill();
        VERIFY_CONTAINS(errorOf([&] { stranded.receive(patience); }), "2546");
        QCOMPARE(drain(roaming.session.createConsumer(jms::Topic{"other"})), "");
    }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "cluster_test.moc"
