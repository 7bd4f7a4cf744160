#pragma once

#include "support/broker_process.hpp"

#include <future>

namespace orchard::test {

/// Several scripts share the work, since each command waits for a sync, which a busy machine makes slow.
inline void defineSubscriptions(const BrokerProcess& broker, int count, const std::string& attributes) {
    constexpr int scripts = 20;
    std::vector<std::future<std::string>> running;
    running.reserve(scripts);
    for (int first = 0; first < scripts; ++first) {
        std::string script;
        for (int number = first; number < count; number += scripts) {
            script += "DEFINE SUB(S" + std::to_string(number) + ") " + attributes + '\n';
        }
        running.push_back(std::async(std::launch::async, &BrokerProcess::runMqsc, &broker, script));
    }
    for (std::future<std::string>& each : running) {
        each.get();
    }
}

} // namespace orchard::test
