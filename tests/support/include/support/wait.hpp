#pragma once

#include <chrono>
#include <thread>

namespace orchard::test {

using Duration = std::chrono::milliseconds;

/// Long enough for a loaded machine. Only a failing test waits this long.
constexpr Duration patience = std::chrono::seconds{60};

/// Polls until the condition holds. False if time ran out.
template <class Condition>
[[nodiscard]] bool waitUntil(Condition condition, Duration limit = patience) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            return false;
        }
        std::this_thread::sleep_for(Duration{5});
    }
    return true;
}

} // namespace orchard::test
