#include "kit/artemis.hpp"

#include <net/socket.hpp>

#include <array>
#include <cstdlib>

#include <poll.h>

namespace kit {

std::optional<Artemis> Artemis::shared() {
    const char* port = std::getenv("ORCHARD_ARTEMIS");
    return port != nullptr ? std::optional{Artemis{std::stoi(port)}} : std::nullopt;
}

std::string Artemis::ask(const std::string& command) const {
    namespace net = orchard::net;
    constexpr std::chrono::milliseconds patience{120'000};
    net::Stream stream{
        net::connectTcp({"127.0.0.1", static_cast<std::uint16_t>(port_)}, std::chrono::steady_clock::now() + patience)};
    stream.write(command + "\n");
    std::string answer;
    for (pollfd wanted{stream.descriptor(), POLLIN, 0}; !answer.ends_with('\n');) {
        if (poll(&wanted, 1, patience.count()) == 0) {
            throw std::runtime_error("Artemis did not answer: " + command);
        }
        std::array<char, 256> piece{};
        answer.append(piece.data(), stream.read(piece));
    }
    if (!answer.starts_with("ok ")) {
        throw std::runtime_error("Artemis refused " + command + ": " + answer);
    }
    return answer.substr(3, answer.size() - 4);
}

orchard::jms::ConnectionFactory Artemis::factory() const {
    orchard::jms::ConnectionFactory result;
    result.setProperty("PROVIDER", "amqp");
    result.setProperty("CONNECTIONNAMELIST", address());
    result.setProperty("CONNECTTIMEOUT", 60);
    return result;
}

} // namespace kit
