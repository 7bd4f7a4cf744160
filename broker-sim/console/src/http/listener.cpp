#include "http/listener.hpp"

#include "http/connection.hpp"

#include <api/quiet_thread.hpp>

#include <QTcpServer>

#include <algorithm>
#include <list>

#include <fcntl.h>
#include <sys/socket.h>

namespace orchard::console::http {
namespace {

using namespace std::chrono_literals;

/// One connection and the thread that serves it.
class Worker {
public:
    Worker(net::Descriptor socket, Handler& handler)
        : descriptor_(std::move(socket)),
          thread_(api::startQuietThread("orchard-http", [this, &handler] { run(handler); })) {}
    ~Worker() {
        close();
        thread_.join();
    }

    /// Deadline::max() unless it is waiting for its peer.
    net::Deadline waitingSince() const { return isClosed_ ? net::Deadline::max() : waitingSince_.load(); }
    bool isBusy() const { return !isClosed_ && waitingSince() == net::Deadline::max(); }
    bool isClosed() const { return isClosed_; }
    bool isFinished() const { return isFinished_; }
    void close() {
        isClosed_ = true;
        ::shutdown(descriptor_.get(), SHUT_RDWR);
    }

private:
    void run(Handler& handler) try {
        Socket socket(descriptor_.get(), waitingSince_);
        serveConnection(socket, net::peerAddress(descriptor_.get()), handler);
    } catch (const std::exception&) { // Every connection ends this way, and there is nobody left to tell.
        close();
        isFinished_ = true;
    }

    net::Descriptor descriptor_;
    /// A thread that has yet to read counts as waiting, or a burst of idle connections would fill every place.
    std::atomic<net::Deadline> waitingSince_{std::chrono::steady_clock::now()};
    std::atomic<bool> isClosed_ = false;
    std::atomic<bool> isFinished_ = false;
    std::thread thread_;
};

/// Lives on the listener's thread.
class Acceptor final : QTcpServer {
public:
    explicit Acceptor(Handler& handler) : handler_(handler) {
        connect(this, &QTcpServer::acceptError, [] { std::this_thread::sleep_for(retryPause); }); // out of descriptors
    }

    void run(int socket, const std::atomic<bool>& isStopping) {
        constexpr int sweepMillis = 2000;
        setSocketDescriptor(socket);
        while (!isStopping) {
            workers_.remove_if(std::mem_fn(&Worker::isFinished));
            waitForNewConnection(workers_.empty() ? -1 : sweepMillis);
        }
        // Responses that are being made get a second to go out.
        for (int tries = 0; tries < 100 && std::ranges::any_of(workers_, &Worker::isBusy); ++tries) {
            std::this_thread::sleep_for(10ms);
        }
    }

private:
    static constexpr auto retryPause = 50ms;

    void incomingConnection(qintptr descriptor) override try {
        net::Descriptor socket(static_cast<int>(descriptor));
        workers_.remove_if(std::mem_fn(&Worker::isFinished));
        if (makeRoom()) {
            workers_.emplace_back(std::move(socket), handler_);
        }
    } catch (const std::system_error&) { // out of threads
        std::this_thread::sleep_for(retryPause);
    }

    bool makeRoom() {
        constexpr std::ptrdiff_t mostConnections = 64;
        if (std::ranges::count(workers_, false, &Worker::isClosed) < mostConnections) {
            return true;
        }
        Worker& slowest = *std::ranges::min_element(workers_, {}, &Worker::waitingSince);
        // Closed connections keep their threads for a moment, so threads have a limit too.
        if (slowest.waitingSince() == net::Deadline::max() || std::ssize(workers_) >= 4 * mostConnections) {
            return false;
        }
        slowest.close();
        return true;
    }

    Handler& handler_;
    std::list<Worker> workers_;
};

} // namespace

Listener::Listener(net::Descriptor socket, Handler& handler)
    : socket_(std::move(socket)), address_(net::localAddress(socket_.get())) {
    const int duplicate = ::fcntl(socket_.get(), F_DUPFD_CLOEXEC, 0); // Qt closes the descriptor that it is given.
    if (duplicate < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start the console");
    }
    thread_ = api::startQuietThread("orchard-http",
                                    [this, duplicate, &handler] { Acceptor(handler).run(duplicate, isStopping_); });
}

Listener::~Listener() {
    isStopping_ = true;
    ::shutdown(socket_.get(), SHUT_RDWR); // Wakes the thread.
    thread_.join();
}

} // namespace orchard::console::http
