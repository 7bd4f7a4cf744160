#pragma once

#include <orchard/jms.hpp>
#include <wire/pcf.hpp>
#include <wire/pcf_ids.hpp>

#include <map>

namespace orchard::cli {

/// Throws wire::WireError unless the body is PCF.
wire::pcf::Message pcfOf(const jms::Message& message);

/// Empty or zero if the parameter is missing.
template <class Value>
Value valueOf(const wire::pcf::Group& group, std::int32_t id) {
    const auto* value = wire::pcf::find<Value>(group, id);
    return value != nullptr ? *value : Value{};
}

/// A class of resource statistics, such as CPU, or one of its types.
struct MonitorHeading {
    std::string name;
    std::string description;
    /// The topic whose retained publication lists a class's types, or a type's elements.
    std::string topic;
    bool isOfQueues = false;
};

struct MonitorElement {
    std::string description;
    wire::pcf::Unit unit = wire::pcf::Unit::Plain;
};

struct MonitorFeed {
    std::string className;
    std::string typeName;
    /// For a class of queues, with `%s` in place of the name.
    std::string topic;
    std::map<std::int32_t, MonitorElement> elements;
};

// These read the retained metadata, so the session must be started. They throw std::runtime_error.
std::vector<MonitorHeading> readClasses(const jms::Session& session);
std::vector<MonitorHeading> readTypes(const jms::Session& session, const MonitorHeading& monitorClass);
MonitorFeed readFeed(const jms::Session& session, const MonitorHeading& monitorClass, const MonitorHeading& type);

} // namespace orchard::cli
