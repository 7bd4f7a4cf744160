#include "queued/streams.hpp"

#include "core/security.hpp"

namespace orchard::core::queued {

std::vector<std::string> namesIn(const Objects& objects, std::string_view namelist) {
    const Definition* list = objects.find(ObjectKind::Namelist, namelist);
    return list != nullptr ? itemsOf(list->text("NAMES")) : std::vector<std::string>();
}

Anchor Anchor::of(const Objects& objects, const Order& order) {
    Anchor anchor;
    if (order.stream && order.stream != defaultStream) {
        const std::string& name = *order.stream;
        if (!isValidObjectName(name)) {
            throw Refusal(Reason::StreamError, "the StreamName is not a queue's name");
        }
        if (std::ranges::count(namesIn(objects, streamList), name) == 0) {
            throw Refusal(Reason::UnknownStream, "stream " + name + " is not in " + std::string(streamList));
        }
        const Definition* object = objects.findTopic(name);
        if (object == nullptr || object->text("TOPICSTR").empty()) {
            throw Refusal(Reason::UnknownStream, "stream " + name + " needs a topic object of the same name");
        }
        anchor.object = name;
        anchor.stream = std::string(object->text("TOPICSTR")) + '/';
    }
    if (const std::string point = order.subscriptionPoint.value_or(""); !point.empty()) {
        const auto hasIt = [&](const std::string& name) {
            const Definition* object = objects.findTopic(name);
            return object != nullptr && object->is("TOPICSTR", point);
        };
        if (std::ranges::none_of(namesIn(objects, pointList), hasIt)) {
            throw Refusal(Reason::RfhParmError,
                          "no topic object in " + std::string(pointList) + " has the SubPoint as its TOPICSTR");
        }
        anchor.point = point + '/';
    }
    return anchor;
}

} // namespace orchard::core::queued
