#include "core/objects/attributes.hpp"
#include "core/objects/events.hpp"
#include "core/objects/objects.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::core {

void completeFields(Event& event, const Objects& objects) {
    namespace pcf = wire::pcf;
    const auto add = [&event](std::int32_t id, auto value) {
        if (std::ranges::count(event.parameters, id, &pcf::Parameter::id) == 0) {
            event.parameters.push_back({id, std::move(value)});
        }
    };
    const auto* queueName = pcf::find<std::string>(event.parameters, pcf::id::queueName);
    const Definition* queue = queueName != nullptr ? objects.find(ObjectKind::LocalQueue, *queueName) : nullptr;
    const auto textOf = [queue](Attr attribute) { return std::string(queue != nullptr ? queue->text(attribute) : ""); };
    switch (event.reason) {
    case pcf::event::channelStopped:
    case pcf::event::channelStoppedByUser:
        // The cause is given in words, in the first of the strings.
        for (const std::int32_t id : {pcf::id::errorNumber, pcf::id::errorInteger1, pcf::id::errorInteger2}) {
            add(id, 0);
        }
        for (const std::int32_t id : {pcf::id::errorText, pcf::id::errorText2, pcf::id::errorText3}) {
            add(id, std::string());
        }
        break;
    case pcf::event::channelTlsError: // A handshake may fail before the channel is named.
        add(pcf::id::channelName, std::string());
        break;
    case static_cast<std::int32_t>(Reason::AliasBaseQTypeError):
        if (const Definition* base = objects.find(ObjectKind::LocalQueue, textOf(Attr::TARGET))) {
            add(pcf::id::queueType, mqIdentityOf(base->kind).queueType);
        }
        [[fallthrough]];
    case static_cast<std::int32_t>(Reason::UnknownAliasBaseQ):
        add(pcf::id::baseObjectName, textOf(Attr::TARGET));
        break;
    case static_cast<std::int32_t>(Reason::UnknownXmitQ):
    case static_cast<std::int32_t>(Reason::XmitQUsageError): {
        const auto* owner = pcf::find<std::string>(event.parameters, pcf::id::objectQueueManager);
        add(pcf::id::baseTransmissionQueue, !textOf(Attr::XMITQ).empty() ? textOf(Attr::XMITQ)
                                            : owner != nullptr           ? *owner
                                                                         : textOf(Attr::RQMNAME));
        break;
    }
    default:
        break;
    }
}

} // namespace orchard::core
