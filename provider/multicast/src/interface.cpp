// Finds groups and interfaces by what users call them.
#include "multicast/socket.hpp"

#include <fmt/core.h>

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

namespace orchard::multicast {
namespace {

/// One address of an interface that is up.
struct Entry {
    std::string name;
    unsigned flags;
    std::string text;
    std::optional<std::uint32_t> version4;
};

std::uint32_t version4Of(const sockaddr* address) {
    return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

std::vector<Entry> listEntries() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) {
        throw net::NetworkError("the system does not list its network interfaces");
    }
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    std::vector<Entry> entries;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        const sockaddr* address = each->ifa_addr;
        std::array<char, NI_MAXHOST> text{};
        if (address != nullptr && (each->ifa_flags & IFF_UP) != 0 &&
            getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
            entries.push_back({each->ifa_name, each->ifa_flags, text.data(),
                               address->sa_family == AF_INET ? std::optional(version4Of(address)) : std::nullopt});
        }
    }
    return entries;
}

std::optional<Interface> firstOf(const std::vector<Entry>& entries, const std::function<bool(const Entry&)>& fits) {
    const auto found = std::ranges::find_if(entries, [&](const Entry& entry) { return entry.version4 && fits(entry); });
    if (found == entries.end()) {
        return std::nullopt;
    }
    return Interface{found->name, static_cast<int>(if_nametoindex(found->name.c_str())), *found->version4};
}

/// The address from which the routes would send to the group. Connecting a datagram socket sends nothing.
std::optional<std::uint32_t> sourceToward(const Group& group) {
    const net::Descriptor probe(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(group.port), .sin_addr = {group.address}};
    auto* const plain = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const bool isRouted = connect(probe.get(), plain, size) == 0 && getsockname(probe.get(), plain, &size) == 0;
    return isRouted ? std::optional(address.sin_addr.s_addr) : std::nullopt;
}

} // namespace

Group Group::resolve(const std::string& host, std::uint16_t port) {
    const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
        throw net::NetworkError(fmt::format("no IPv4 address is found for {}: {}", host, gai_strerror(error)));
    }
    const Group group{version4Of(found->ai_addr), port};
    freeaddrinfo(found);
    if (!IN_MULTICAST(ntohl(group.address))) {
        throw net::NetworkError(group.host() + " is not a group address; those are 224.0.0.0 to 239.255.255.255");
    }
    return group;
}

std::string Group::host() const {
    std::array<char, INET_ADDRSTRLEN> text{};
    return inet_ntop(AF_INET, &address, text.data(), text.size());
}

Interface Interface::named(const std::string& nameOrAddress) {
    const std::vector<Entry> entries = listEntries();
    std::optional<Interface> found = firstOf(entries, [&](const Entry& entry) { return entry.text == nameOrAddress; });
    if (!found) {
        const auto addressed = std::ranges::find(entries, nameOrAddress, &Entry::text);
        const std::string& name = addressed != entries.end() ? addressed->name : nameOrAddress;
        found = firstOf(entries, [&name](const Entry& entry) { return entry.name == name; });
    }
    if (!found) {
        throw net::NetworkError(fmt::format("no network interface '{}' is up with an IPv4 address", nameOrAddress));
    }
    return *found;
}

Interface Interface::toward(const Group& group) {
    const std::vector<Entry> entries = listEntries();
    const std::optional<std::uint32_t> source = sourceToward(group);
    std::optional<Interface> found = firstOf(entries, [&](const Entry& entry) { return entry.version4 == source; });
    for (const unsigned flag : {unsigned{IFF_MULTICAST}, unsigned{IFF_LOOPBACK}}) {
        found = found ? found : firstOf(entries, [flag](const Entry& entry) { return (entry.flags & flag) != 0; });
    }
    if (!found) {
        throw net::NetworkError("no network interface that can multicast is up with an IPv4 address");
    }
    return *found;
}

} // namespace orchard::multicast
