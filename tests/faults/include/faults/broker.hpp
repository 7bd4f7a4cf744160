#pragma once

#include <support/broker_process.hpp>

#include <orchard/jms.hpp>

#include <functional>

/// What tests of a whole broker under faults and load share. Failures throw std::runtime_error.
namespace orchard::faults {

/// The `orchard` command on a FaultyDisk, for test::BrokerProcess.
std::string faultyOrchard();
/// Gives that command's disk an order of programs/disk_console.cpp, and waits until it is in force.
void orderDisk(test::BrokerProcess& broker, const std::string& order);
/// Ends it, with this percentage of its unsynced writes on disk.
void losePower(test::BrokerProcess& broker, int survivingPercent = 0, unsigned seed = 0);

/// Prints the most memory that it has had resident. Always true under a sanitizer, whose own memory hides the broker's.
bool stayedWithin(test::BrokerProcess& broker, double mebibytes);
/// Of the files in a folder.
std::int64_t bytesIn(const std::string& folder);
/// A whole number from the environment.
std::int64_t setting(const char* name, std::int64_t otherwise);

/// Sends the messages `first` to `last`, which have their number as a property and the body of bodyOf().
/// It commits after each `group` of them and at the end; with 0, never.
void sendNumbered(const jms::Session& session, const jms::Destination& destination, std::int64_t first,
                  std::int64_t last, std::int64_t size = 2048, jms::DeliveryMode mode = jms::DeliveryMode::Persistent,
                  std::int64_t group = 500);
/// Receives and acknowledges exactly those, in order and intact.
void receiveNumbered(const jms::Session& session, const jms::MessageConsumer& consumer, std::int64_t first,
                     std::int64_t last, std::int64_t size = 2048);

/// How an action was refused. The reason is 0 if it was not.
struct Refused {
    int reason = 0;
    std::string text;

    bool mentions(std::string_view words) const { return text.find(words) != std::string::npos; }
};
Refused refusalOf(const std::function<void()>& action);

} // namespace orchard::faults
