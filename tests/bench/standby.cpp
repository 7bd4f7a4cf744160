// Prints what PostgreSQL costs, and how long clients wait for a standby while many messages are waiting. All settings
// are the defaults, and the databases are on this machine.
//
//   build/tests/bin/bench.standby [COUNT [SECONDS]]

#include "site.hpp"

#include <support/database_broker.hpp>
#include <support/postgres.hpp>

#include <libpq-fe.h>

#include <algorithm>

namespace orchard::bench {
namespace {

using test::BrokerAddress;
using test::DatabaseBroker;
using test::Postgres;

const jms::Queue waiting{"queue:///WAITING?putAsyncAllowed=1"};

void leaveWaiting(const BrokerAddress& broker, int count) {
    broker.runMqsc("DEFINE QLOCAL(WAITING) MAXDEPTH(999999999)");
    const jms::JMSContext context = broker.connectionFactory().createContext(jms::SessionMode::Transacted);
    jms::JMSProducer producer = context.createProducer();
    for (int number = 1; number <= count; ++number) {
        producer.send(waiting, fmt::format("{:<100}", number));
        if (number % 1000 == 0 || number == count) {
            context.commit();
        }
    }
}

/// From the signal until a client that was connected has sent one message and taken one of those that wait.
double secondsAfter(int signal, DatabaseBroker& one, DatabaseBroker& other) {
    DatabaseBroker& active = one.isActive() ? one : other;
    jms::ConnectionFactory factory = BrokerAddress({one.port(), other.port()}).connectionFactory();
    factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
    const jms::JMSContext context = factory.createContext();
    const jms::MessageConsumer consumer = context.createConsumer(waiting);
    const auto work = [&] {
        context.createProducer().send(jms::Queue("WAITING"), "one more");
        if (!consumer.receive(test::patience)) {
            throw std::runtime_error("no message comes");
        }
    };
    work();
    const double seconds = secondsOf([&] {
        signal == SIGSTOP ? active.process().signal(signal) : (void)active.process().stop(signal);
        work();
    });
    active.start();
    return seconds;
}

double rateOf(const BrokerAddress& broker, const char* workload, const std::string& seconds) {
    const test::Outcome outcome = test::run(broker.client({"bench", workload, "--seconds", seconds}));
    if (outcome.exitCode != 0) {
        throw std::runtime_error(outcome.describe());
    }
    return std::stod(outcome.lines().back());
}

/// In messages a second. Each commit inserts the bytes of 100 messages, with their headers, as so many rows.
double rateOfInserts(const Postgres& database, int rows, const std::string& seconds) {
    constexpr int messages = 100, bytesOfEach = 2800;
    database.sql("DROP TABLE IF EXISTS plain; CREATE TABLE plain (id bigserial PRIMARY KEY, bytes bytea);"
                 "ALTER TABLE plain ALTER bytes SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160)");
    const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(PQconnectdb(database.url().c_str()), PQfinish);
    const auto require = [&](PGresult* result) {
        const bool isDone = PQresultStatus(result) == PGRES_COMMAND_OK;
        PQclear(result);
        if (!isDone) {
            throw std::runtime_error(PQerrorMessage(connection.get()));
        }
    };
    std::string statement = "INSERT INTO plain (bytes) VALUES ($1)";
    for (int row = 2; row <= rows; ++row) {
        statement += fmt::format(", (${})", row);
    }
    require(PQprepare(connection.get(), "", statement.c_str(), 0, nullptr));
    const std::string bytes(static_cast<std::size_t>(messages * bytesOfEach / rows), 'x');
    const auto count = static_cast<std::size_t>(rows);
    const std::vector values(count, bytes.data());
    const std::vector lengths(count, static_cast<int>(bytes.size())), binary(count, 1);
    int commits = 0;
    const double took = secondsOf([&] {
        for (const auto end = Clock::now() + std::stod(seconds) * 1s; Clock::now() < end; ++commits) {
            require(PQexecPrepared(connection.get(), "", rows, values.data(), lengths.data(), binary.data(), 0));
        }
    });
    return commits * messages / took;
}

/// Takes each figure and its baseline in turn, because a shared machine's speed drifts. The ratios are those of each
/// round.
void compare(std::string_view what, const std::function<double()>& figure, const std::function<double()>& baseline) {
    constexpr std::size_t rounds = 7, median = rounds / 2;
    std::array<double, rounds> figures{}, baselines{}, ratios{};
    for (std::size_t round = 0; round < rounds; ++round) {
        baselines.at(round) = baseline();
        figures.at(round) = figure();
        ratios.at(round) = figures.at(round) / baselines.at(round);
    }
    std::ranges::sort(figures);
    std::ranges::sort(baselines);
    std::ranges::sort(ratios);
    fmt::print("| {} | {:.0f} | {:.0f} | {:.2f} ({:.2f} to {:.2f}) |\n", what, figures[median], baselines[median],
               ratios[median], ratios.front(), ratios.back());
    std::fflush(stdout);
}

void measure(int count, const std::string& seconds) {
    Postgres primary;
    DatabaseBroker first(primary.url());
    DatabaseBroker second(primary.url());
    const BrokerAddress pair({first.port(), second.port()});
    leaveWaiting(pair, count);

    fmt::print("| With {} messages waiting, clients work again after | Seconds, of three tries |\n|---|---|\n", count);
    for (const auto& [name, signal] : {std::pair{"SIGTERM", SIGTERM}, {"a kill", SIGKILL}, {"a hang", SIGSTOP}}) {
        std::array<double, 3> times{};
        std::ranges::generate(times, [&, number = signal] { return secondsAfter(number, first, second); });
        std::ranges::sort(times);
        fmt::print("| {} | {:.2f}, {:.2f}, {:.2f} |\n", name, times[0], times[1], times[2]);
        std::fflush(stdout);
    }

    fmt::print("\n| Messages a second | On PostgreSQL | Baseline | Ratio |\n|---|---|---|---|\n");
    const test::BrokerProcess sqlite;
    leaveWaiting(sqlite, count);
    for (const char* workload : {"stream-2k", "stream-128"}) {
        compare(
            fmt::format("{}, against SQLite", workload), [&] { return rateOf(pair, workload, seconds); },
            [&] { return rateOf(sqlite, workload, seconds); });
    }
    const auto compareWithInserts = [&](const char* setup) {
        for (const int rows : {1, 100}) {
            compare(
                fmt::format("persistent-by-100 {}, against inserts of {} a commit", setup,
                            rows == 1 ? "one row" : "100 rows"),
                [&] { return rateOf(pair, "persistent-by-100", seconds); },
                [&] { return rateOfInserts(primary, rows, seconds); });
        }
        primary.sql("DROP TABLE plain");
    };
    compareWithInserts("on one server");
    const Postgres replica(primary, Postgres::Replication::Synchronous);
    compareWithInserts("with a synchronous replica");
}

} // namespace
} // namespace orchard::bench

int main(int count, char** arguments) try {
    orchard::bench::measure(count > 1 ? std::stoi(arguments[1]) : 1'000'000, count > 2 ? arguments[2] : "2");
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
