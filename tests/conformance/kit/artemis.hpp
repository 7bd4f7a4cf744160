#pragma once

#include <orchard/jms.hpp>

namespace kit {

/// A running server of tests/artemis/src/Server.java, by its control port.
class Artemis {
public:
    explicit Artemis(int controlPort) : port_{controlPort} {}
    /// The one that tests/artemis/run.sh has started for the whole run, if it has.
    static std::optional<Artemis> shared();

    /// Gives the answer, or throws.
    std::string ask(const std::string& command) const;
    /// `host:port`.
    std::string address() const { return ask("address"); }
    orchard::jms::ConnectionFactory factory() const;

private:
    int port_;
};

} // namespace kit
