#include "net/tls.hpp"
#include "system.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <fmt/core.h>

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace orchard::net {
namespace {

using Clock = Deadline::clock;

/// RFC 8305's pause before the next address is tried beside those that have not answered.
constexpr std::chrono::milliseconds attemptDelay{250};

/// Connects to the addresses of one host in parallel, as RFC 8305 describes, and returns the sockets one at a time.
class HappyEyeballs {
public:
    struct Attempt {
        const addrinfo* target;
        Descriptor socket;
    };

    HappyEyeballs(const Address& address, Deadline deadline, const std::optional<Address>& source)
        : targets_(resolve(address)), sources_(source ? resolve(*source) : AddressList(nullptr, &freeaddrinfo)),
          deadline_(deadline), hasOnePort_(source && source->port != 0) {
        for (const addrinfo* target = targets_.get(); target != nullptr; target = target->ai_next) {
            if (!sources_ || sourceFor(*target) != nullptr) {
                waiting_.push_back(target);
            }
        }
    }

    /// Empty when no address is left, or no time.
    std::optional<Attempt> next() {
        std::vector<Attempt> running;
        Deadline nextStart;
        while (!waiting_.empty() || !running.empty()) {
            if (Clock::now() >= deadline_) {
                error_ = ETIMEDOUT;
                break;
            }
            if (!waiting_.empty() && (running.empty() || Clock::now() >= nextStart)) {
                start(running);
                nextStart = hasOnePort_ ? endOfShare() : std::min(endOfShare(), Clock::now() + attemptDelay);
            } else if (auto connected = await(running, waiting_.empty() ? deadline_ : nextStart)) {
                for (const Attempt& slower : running) {
                    waiting_.push_back(slower.target);
                }
                return connected;
            }
        }
        return std::nullopt;
    }

    /// The deadline for one address: the time that is left is divided equally among it and the untried ones.
    Deadline endOfShare() const {
        const Deadline now = Clock::now();
        return now + (deadline_ - now) / (std::ssize(waiting_) - std::ranges::count(waiting_, slow_) + 1);
    }
    /// The first address that times out may only be slow, so it is tried again after the others.
    void ranOutOfTime(const addrinfo* target) {
        if (slow_ == nullptr) {
            slow_ = target;
            waiting_.push_back(target);
        }
    }
    /// Why the latest attempt failed.
    int error() const { return error_; }

private:
    const addrinfo* sourceFor(const addrinfo& target) const {
        const addrinfo* own = sources_.get();
        while (own != nullptr && own->ai_family != target.ai_family) {
            own = own->ai_next;
        }
        return own;
    }

    void start(std::vector<Attempt>& running) {
        if (hasOnePort_) { // Two sockets cannot be bound to it at once.
            running.clear();
        }
        const addrinfo* target = waiting_.front();
        waiting_.pop_front();
        const addrinfo* own = sourceFor(*target);
        Descriptor socket = makeSocket(target->ai_family);
        if (socket && (own == nullptr || ::bind(socket.get(), own->ai_addr, own->ai_addrlen) == 0) &&
            (::connect(socket.get(), target->ai_addr, target->ai_addrlen) == 0 || errno == EINPROGRESS)) {
            running.push_back({target, std::move(socket)});
        } else {
            error_ = errno;
        }
    }

    /// Takes the first attempt that has ended out of `running`, and gives it if it succeeded.
    std::optional<Attempt> await(std::vector<Attempt>& running, Deadline until) {
        std::vector<pollfd> wanted;
        wanted.reserve(running.size());
        for (const Attempt& attempt : running) {
            wanted.push_back({attempt.socket.get(), POLLOUT, 0});
        }
        pollUntil(wanted, until);
        const auto ready = std::ranges::find_if(wanted, [](const pollfd& each) { return each.revents != 0; });
        if (ready == wanted.end()) {
            return std::nullopt;
        }
        const auto place = running.begin() + (ready - wanted.begin());
        Attempt ended = std::move(*place);
        running.erase(place);
        socklen_t size = sizeof error_;
        getsockopt(ended.socket.get(), SOL_SOCKET, SO_ERROR, &error_, &size);
        return error_ == 0 ? std::optional(std::move(ended)) : std::nullopt;
    }

    const AddressList targets_;
    const AddressList sources_;
    const Deadline deadline_;
    const bool hasOnePort_;
    std::deque<const addrinfo*> waiting_;
    const addrinfo* slow_ = nullptr;
    int error_ = EAFNOSUPPORT;
};

} // namespace

void reachHost(const Address& address, Deadline deadline, const std::optional<Address>& source, const Greeting& greet) {
    HappyEyeballs attempts(address, deadline, source);
    std::exception_ptr unanswered;
    while (std::optional<HappyEyeballs::Attempt> attempt = attempts.next()) {
        enable(attempt->socket, IPPROTO_TCP, TCP_NODELAY);
        const Deadline share = attempts.endOfShare();
        try {
            greet(std::move(attempt->socket), share);
            return;
        } catch (const TlsError&) {
            throw;
        } catch (const NetworkError&) {
            unanswered = std::current_exception();
        }
        if (Clock::now() >= share) {
            attempts.ranOutOfTime(attempt->target);
        }
    }
    if (unanswered) {
        std::rethrow_exception(unanswered);
    }
    throw NetworkError(fmt::format("cannot connect to {}: {}", address.toString(), textOf(attempts.error())));
}

Descriptor connectTcp(const Address& address, Deadline deadline, const std::optional<Address>& source) {
    Descriptor connected;
    reachHost(address, deadline, source, [&](Descriptor socket, Deadline) { connected = std::move(socket); });
    return connected;
}

} // namespace orchard::net
