#pragma once

#include "connection.hpp"

namespace orchard::store::postgres {

/// Collects rows as one array for each column, and sends the statement whenever they have grown large.
template <class... Elements>
class Columns {
public:
    Columns(Connection& connection, std::string_view sql) : connection_(connection), sql_(sql) {}

    void add(Elements... elements) {
        std::apply([&](auto&... arrays) { (arrays.add(elements), ...); }, arrays_);
        if (std::apply([](auto&... arrays) { return (arrays.bytes().size() + ...); }, arrays_) >= worthAStatement) {
            send();
        }
    }
    void send() {
        if (!std::get<0>(arrays_).empty()) {
            std::apply([this](auto&... arrays) { connection_.send(sql_, {arrays...}), (arrays.clear(), ...); },
                       arrays_);
        }
    }

private:
    static constexpr std::size_t worthAStatement = 60 << 10;

    Connection& connection_;
    std::string_view sql_;
    std::tuple<Array<Elements>...> arrays_;
};

} // namespace orchard::store::postgres
