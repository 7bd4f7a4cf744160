#include "multicast/socket.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

namespace orchard::multicast {
namespace {

constexpr std::size_t ipAndUdpHeaders = 28;
/// The system gives no more than its own limit.
constexpr int wantedBuffer = 4 << 20;

sockaddr_in addressOf(std::uint32_t address, std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {address}};
}

ssize_t sendTo(int socket, const sockaddr_in& to, std::string_view bytes) {
    return sendto(socket, bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
}

int bindTo(int socket, const sockaddr_in& address) {
    return bind(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

Duration waitOf(const msghdr& message) {
    const cmsghdr* control = CMSG_FIRSTHDR(&message);
    if (control == nullptr || control->cmsg_type != SCM_TIMESTAMPNS) {
        return {};
    }
    timespec stamp{};
    std::memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    using namespace std::chrono;
    // The stamp is wall-clock time, which may have been set meanwhile.
    return std::clamp<Duration>(
        system_clock::now().time_since_epoch() - seconds(stamp.tv_sec) - nanoseconds(stamp.tv_nsec), {}, seconds(1));
}

} // namespace

Socket::Socket(const Group& group, const Interface& interface)
    : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)), group_(group),
      interface_(interface.name) {
    require(socket_.get(), "open a socket for");
    set(SOL_SOCKET, SO_RCVBUF, wantedBuffer, "make room for");
}

void Socket::require(int result, const char* attempt) const {
    if (result < 0) {
        const std::string cause = std::generic_category().message(errno);
        throw net::NetworkError(fmt::format("cannot {} group {}:{} on interface {}: {}", attempt, group_.host(),
                                            group_.port, interface_, cause));
    }
}

template <class Value>
void Socket::set(int level, int option, const Value& value, const char* attempt) {
    require(setsockopt(socket_.get(), level, option, &value, sizeof value), attempt);
}

Socket Socket::forSending(const Group& group, const Interface& interface, int hops) {
    constexpr const char* attempt = "send to";
    Socket made(group, interface);
    made.require(bindTo(made.descriptor(), addressOf(interface.address, 0)), attempt);
    made.set(IPPROTO_IP, IP_MULTICAST_IF, ip_mreqn{{}, {interface.address}, interface.index}, attempt);
    made.set(IPPROTO_IP, IP_MULTICAST_TTL, hops, attempt);
    // No router can tell a group's sender that its datagrams are too long, so routers must be free to fragment them.
    made.set(IPPROTO_IP, IP_MTU_DISCOVER, int{IP_PMTUDISC_DONT}, attempt);
    made.set(SOL_SOCKET, SO_TIMESTAMPNS, 1, attempt);
    ifreq request{};
    interface.name.copy(request.ifr_name, IFNAMSIZ - 1);
    made.require(ioctl(made.descriptor(), SIOCGIFMTU, &request), attempt);
    made.datagramSize_ =
        std::min(static_cast<std::size_t>(std::max(request.ifr_mtu, 576)) - ipAndUdpHeaders, largestDatagram);
    return made;
}

Socket Socket::forListening(const Group& group, const Interface& interface) {
    constexpr const char* attempt = "join";
    Socket made(group, interface);
    made.set(SOL_SOCKET, SO_REUSEADDR, 1, attempt);
    made.set(IPPROTO_IP, IP_MULTICAST_ALL, 0, attempt);
    made.require(bindTo(made.descriptor(), addressOf(group.address, group.port)), attempt);
    made.set(IPPROTO_IP, IP_ADD_MEMBERSHIP, ip_mreqn{{group.address}, {interface.address}, interface.index}, attempt);
    return made;
}

bool Socket::sendToGroup(std::string_view bytes) {
    if (sendTo(descriptor(), addressOf(group_.address, group_.port), bytes) >= 0) {
        return true;
    }
    if (errno == EAGAIN || errno == ENOBUFS || errno == EINTR) {
        return false;
    }
    require(errno == EPERM ? 0 : -1, "send to"); // A packet filter has dropped it, as the network might have.
    return true;
}

void Socket::answer(ReturnAddress to, std::string_view bytes) {
    sendTo(descriptor(), addressOf(static_cast<std::uint32_t>(to >> 16), static_cast<std::uint16_t>(to)), bytes);
}

void Socket::receive(const std::function<void(const Received&)>& take) {
    constexpr std::size_t batch = 16;
    struct Slot {
        std::array<char, largestDatagram> bytes;
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(timespec))> control;
        sockaddr_in from;
        iovec room;
    };
    std::array<Slot, batch> slots;
    std::array<mmsghdr, batch> messages;
    int count = batch;
    for (std::size_t round = 0; round < window / batch && count == batch; ++round) {
        for (std::size_t index = 0; index < batch; ++index) {
            Slot& slot = slots[index];
            slot.room = {slot.bytes.data(), slot.bytes.size()};
            messages[index] = {
                {&slot.from, sizeof slot.from, &slot.room, 1, slot.control.data(), slot.control.size(), 0}, 0};
        }
        count = recvmmsg(descriptor(), messages.data(), batch, 0, nullptr);
        for (std::size_t index = 0; std::cmp_less(index, count); ++index) {
            const auto& [header, length] = messages[index];
            const sockaddr_in& from = slots[index].from;
            take({slots[index].bytes.data(), (header.msg_flags & MSG_TRUNC) != 0 ? 0 : length,
                  ReturnAddress{from.sin_addr.s_addr} << 16 | ntohs(from.sin_port), waitOf(header)});
        }
    }
}

} // namespace orchard::multicast
