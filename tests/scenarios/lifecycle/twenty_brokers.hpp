#pragma once

#include "kit/kit.hpp"

#include <orchard/broker.hpp>

#include <list>
#include <set>

/// Starts twenty brokers at once, each from its own thread, and shows that they have nothing in common.
inline void verifyTwentyBrokers() {
    using namespace kit;
    std::array<std::optional<orchard::EmbeddedBroker>, 20> brokers;
    const jms::Queue queue{"SAME.NAME"};
    std::list<Task> starts;
    for (auto& broker : brokers) {
        starts.emplace_back([&] {
            broker.emplace().runMqsc("DEFINE QLOCAL(SAME.NAME)");
            Client{broker->connectionFactory()}.send(queue, QString::number(broker->port()));
        });
    }
    for (Task& start : starts) {
        QVERIFY(start.finishes());
    }
    brokers[3]->restart();
    brokers[4].reset();
    std::set<int> ports;
    for (const auto& broker : brokers) {
        if (broker) {
            QCOMPARE(drain(broker->connectionFactory(), queue), QString::number(broker->port()));
            ports.insert(broker->port());
        }
    }
    QCOMPARE(ports.size(), brokers.size() - 1);
}
