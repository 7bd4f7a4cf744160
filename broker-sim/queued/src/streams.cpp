#include "streams.hpp"

namespace orchard::queued {

std::vector<std::string> namesIn(const Objects& objects, std::string_view namelist) {
    const Definition* list = objects.find(ObjectKind::Namelist, namelist);
    return list != nullptr ? itemsOf(list->text(Attr::NAMES)) : std::vector<std::string>();
}

Anchor Anchor::of(QueueManager& manager, const Order& order) {
    const Objects& objects = manager.objects();
    Anchor anchor;
    if (order.stream && order.stream != defaultStream) {
        const std::string& name = *order.stream;
        if (!isValidObjectName(name)) {
            throw Refusal(Reason::StreamError, "the StreamName is not a queue's name");
        }
        if (std::ranges::count(namesIn(objects, streamList), name) == 0) {
            throw Refusal(Reason::UnknownStream, "stream {} is not in {}", name, streamList);
        }
        const Definition* object = manager.topicObjects().find(name);
        if (object == nullptr || object->text(Attr::TOPICSTR).empty()) {
            throw Refusal(Reason::UnknownStream, "stream {} needs a topic object of the same name", name);
        }
        anchor.object = name;
        anchor.stream = std::string(object->text(Attr::TOPICSTR)) + '/';
    }
    if (const std::string point = order.subscriptionPoint.value_or(""); !point.empty()) {
        const auto hasIt = [&](const std::string& name) {
            const Definition* object = manager.topicObjects().find(name);
            return object != nullptr && object->is(Attr::TOPICSTR, point);
        };
        if (std::ranges::none_of(namesIn(objects, pointList), hasIt)) {
            throw Refusal(Reason::RfhParmError, "no topic object in {} has the SubPoint as its TOPICSTR", pointList);
        }
        anchor.point = point + '/';
    }
    return anchor;
}

} // namespace orchard::queued
