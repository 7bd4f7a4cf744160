#pragma once

#include <cstdint>
#include <string>

namespace orchard::test {

/// Keeps the system from giving a loopback port to anybody else. Only a server that asks for it can listen there.
/// Hold one for a server that listens late or starts again, or another listener can be given its port meanwhile.
class ReservedPort {
public:
    /// 0 picks a free one.
    explicit ReservedPort(std::uint16_t number = 0);
    ReservedPort(const ReservedPort&) = delete;
    ~ReservedPort();

    std::uint16_t number() const { return number_; }
    std::string address() const { return "127.0.0.1:" + std::to_string(number_); }

private:
    int socket_;
    std::uint16_t number_;
};

} // namespace orchard::test
