// Linked with the objects of the `orchard` command, this puts a FaultyDisk beneath its store. Each line of standard
// input is an order for the disk, and is confirmed on standard error as `disk: ORDER`.

#include <api/quiet_thread.hpp>
#include <faults/faulty_disk.hpp>

#include <cstdlib>
#include <mutex>
#include <sstream>
#include <utility>

#include <unistd.h>

namespace orchard::faults {
namespace {

class DiskConsole {
public:
    DiskConsole() {
        orchard::api::startQuietThread("disk-console", [this] { listen(); }).detach();
    }

    void finishOrder() { mutex_.lock(); }

private:
    /// Not through std::cin, whose lock would hold up the exit.
    void listen() {
        std::string line;
        for (char next = 0; ::read(STDIN_FILENO, &next, 1) == 1;) {
            if (next != '\n') {
                line += next;
                continue;
            }
            obey(line);
            const std::string done = "disk: " + std::exchange(line, {}) + "\n";
            if (::write(STDERR_FILENO, done.data(), done.size()) < 0) {
                return;
            }
        }
    }

    void obey(const std::string& line) {
        const std::scoped_lock lock(mutex_);
        std::string order;
        std::int64_t number = 0;
        unsigned seed = 0;
        std::istringstream(line) >> order >> number >> seed;
        if (order == "lose-power") {
            disk_.losePower(static_cast<double>(number) / 100, seed);
            std::_Exit(EXIT_FAILURE);
        } else if (order == "crash-after") {
            disk_.crashAfter(static_cast<int>(number));
        } else if (order == "ignore-syncs") {
            disk_.ignoreSyncs();
        } else if (order == "hold-syncs") {
            disk_.holdSyncs(number != 0);
        } else if (order == "fail-sync-after") {
            disk_.failSyncAfter(static_cast<int>(number));
        } else if (order == "capacity") {
            disk_.setCapacity(number);
        } else {
            std::abort();
        }
    }

    std::mutex mutex_;
    FaultyDisk disk_;
};

/// The console is never destroyed, since its thread may be reading. A broker that notices the loss of power must not
/// exit while the unsynced writes are still being undone.
struct Installation {
    DiskConsole* console = new DiskConsole;
    ~Installation() { console->finishOrder(); }
} const installation;

} // namespace
} // namespace orchard::faults

namespace orchard::cli {

std::size_t smallestBudget() {
    return 0;
}

} // namespace orchard::cli
