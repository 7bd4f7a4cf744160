// Four workers write each order to SQLite exactly once, however often the program is killed. An order is acknowledged
// only after its row is on disk, and one that comes again finds its id in the table.
// Run it in this folder, with the database's path. It ends when no order has come for two seconds.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <asio.hpp>
#include <sqlite3.h>

#include <array>
#include <iostream>
#include <semaphore>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

namespace {

class Database {
public:
    explicit Database(const char* path) {
        sqlite3* opened = nullptr;
        const int result = sqlite3_open(path, &opened);
        connection_.reset(opened);
        require(result);
        require(sqlite3_busy_timeout(opened, 60'000));
        require(sqlite3_exec(opened,
                             "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                             "CREATE TABLE IF NOT EXISTS orders (id TEXT UNIQUE, body TEXT)",
                             nullptr, nullptr, nullptr));
        sqlite3_stmt* prepared = nullptr;
        require(sqlite3_prepare_v2(opened, "INSERT OR IGNORE INTO orders VALUES (?, ?)", -1, &prepared, nullptr));
        insert_.reset(prepared);
    }

    void store(const std::string& id, const std::string& body) {
        require(sqlite3_bind_text64(insert_.get(), 1, id.data(), id.size(), nullptr, SQLITE_UTF8));
        require(sqlite3_bind_text64(insert_.get(), 2, body.data(), body.size(), nullptr, SQLITE_UTF8));
        sqlite3_step(insert_.get());
        require(sqlite3_reset(insert_.get())); // It gives the step's error.
    }

private:
    static void require(int result) {
        if (result != SQLITE_OK) {
            throw std::runtime_error{sqlite3_errstr(result)};
        }
    }

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> insert_{nullptr, sqlite3_finalize};
};

struct Worker {
    Database database;
    asio::thread_pool thread{1};

    void handle(const jms::Message& order) {
        try {
            database.store(order.getJMSMessageID(), order.getBody<std::string>());
        } catch (const std::exception& error) {
            std::cerr << "cannot store an order: " << error.what() << '\n';
            return order.reject(); // It comes again, after a growing delay.
        }
        order.acknowledge();
    }
};

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: worker_pool DATABASE\n";
        return 2;
    }
    orchard::jndi::InitialContext directory{"directory.json"};
    jms::JMSContext context =
        directory.lookup<jms::ConnectionFactory>("jms/Prices").createContext(jms::SessionMode::IndividualAcknowledge);
    jms::JMSConsumer orders = context.createConsumer(directory.lookup<jms::Queue>("jms/Orders"));

    std::counting_semaphore<> room{64}; // What the pool has no time for is left to other clones.
    std::array workers{Worker{Database{argv[1]}}, Worker{Database{argv[1]}}, Worker{Database{argv[1]}},
                       Worker{Database{argv[1]}}};
    for (std::vector<jms::Message> batch; !(batch = orders.receiveBatch(16, 2s)).empty();) {
        for (const jms::Message& order : batch) {
            // All the orders of one group go to one worker, so they keep their order.
            const std::string key = order.getStringProperty("JMSXGroupID").value_or(order.getJMSMessageID());
            Worker& worker = workers.at(std::hash<std::string>{}(key) % workers.size());
            room.acquire();
            asio::post(worker.thread, [&worker, &room, order] {
                try {
                    worker.handle(order);
                } catch (const jms::JMSException& error) { // The link was lost, so the order may come again.
                    std::cerr << error.what() << '\n';
                }
                room.release();
            });
        }
    }
    for (Worker& worker : workers) {
        worker.thread.join();
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
