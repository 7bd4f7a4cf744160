#include "support/wireshark.hpp"

#include "support/temporary_folder.hpp"

#include <net/address.hpp>

#include <array>

namespace orchard::test {
namespace {

/// Big-endian, which pcap allows as well.
void appendWords(std::string& out, std::initializer_list<std::uint32_t> words) {
    for (const std::uint32_t word : words) {
        for (const int shift : {24, 16, 8, 0}) {
            out.push_back(static_cast<char>(word >> shift));
        }
    }
}

/// The content of a pcap file, in which the server's port is 1414.
std::string toPcap(const std::vector<Proxy::Packet>& packets) {
    constexpr std::uint32_t rawIp = 101;
    constexpr std::uint32_t loopback = 0x7F000001;
    constexpr std::uint32_t headersSize = 40;
    std::string file;
    appendWords(file, {0xA1B2C3D4, 0x00020004, 0, 0, 65535, rawIp});
    std::map<std::uint16_t, std::array<std::uint32_t, 2>> sent;
    std::uint32_t second = 0;
    for (const auto& [connection, fromClient, bytes] : packets) {
        const auto size = static_cast<std::uint32_t>(bytes.size());
        const std::uint32_t clientPort = 50000 + connection;
        const std::uint32_t ports =
            fromClient ? clientPort << 16 | net::defaultPort : std::uint32_t{net::defaultPort} << 16 | clientPort;
        std::uint32_t& ours = sent[connection][fromClient ? 0 : 1];
        const std::uint32_t theirs = sent[connection][fromClient ? 1 : 0];
        appendWords(file, {++second, 0, headersSize + size, headersSize + size});
        appendWords(file, {0x45000000 | (headersSize + size), 0, 0x40060000, loopback, loopback}); // IPv4
        appendWords(file, {ports, ours + 1, theirs + 1, 0x5018FFFF, 0});                           // TCP
        file += bytes;
        ours += size;
    }
    return file;
}

} // namespace

Outcome tshark(const std::vector<Proxy::Packet>& packets, const Arguments& options) {
    const TemporaryFolder folder;
    Command command{{"tshark", "-n", "-2", "-r", folder.write("mq.pcap", toPcap(packets)), "-d", "tcp.port==1414,mq"}};
    command.arguments.insert(command.arguments.end(), options.begin(), options.end());
    command.environment["WIRESHARK_CONFIG_DIR"] = folder.path();
    return run(command);
}

} // namespace orchard::test
