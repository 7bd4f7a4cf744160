// MQINQ and MQSET.

#include "calls/calls.hpp"
#include "core/objects/attributes.hpp"

#include <api/text.hpp>

namespace orchard::server {
namespace {

using core::Definition;

constexpr std::int32_t firstTextSelector = 2001;
constexpr std::size_t mostSelectors = 256;

const core::Attribute& requireSelector(std::int32_t number) {
    const core::Attribute* attribute = core::findSelector(number);
    if (attribute == nullptr) {
        throw Refusal(Reason::SelectorError, "attribute {} is not known", number);
    }
    return *attribute;
}

/// A fact about the queue manager, such as its command level, is given on any handle.
std::string_view valueOf(const Definition& definition, const core::Attribute& attribute) {
    const bool isFact =
        attribute.access == core::Access::ReadOnly && attribute.kinds == kindsOf(core::ObjectKind::QueueManager);
    return isFact && !attribute.initial.empty() ? attribute.initial : definition.text(attribute.id);
}

const Definition& definitionOf(core::QueueManager& manager, const core::Handle& handle) {
    const Definition* definition = manager.objects().find(handle.kind, handle.name);
    if (definition == nullptr) {
        throw Refusal(handle.queue ? Reason::QDeleted : Reason::ObjectTypeError, handle.name + " has no definition");
    }
    return *definition;
}

std::int32_t numberOf(const Definition& definition, std::int32_t selector) {
    constexpr std::int32_t characterSet = 2, queueType = 20, advancedCapability = 273;
    switch (selector) {
    case characterSet:
        return 819;
    case queueType:
        return definition.kind == core::ObjectKind::AliasQueue    ? 3
               : definition.kind == core::ObjectKind::RemoteQueue ? 6
                                                                  : 1;
    case advancedCapability:
        return 0;
    default:
        constexpr std::int32_t notApplicable = -1;
        const core::Attribute& attribute = requireSelector(selector);
        const std::string_view value = valueOf(definition, attribute);
        return attribute.mq.numberOf(value).value_or(api::parseInteger(value).value_or(notApplicable));
    }
}

std::string textOf(const Definition& definition, std::int32_t selector) {
    constexpr std::int32_t managerName = 2015, queueName = 2016;
    const core::Attribute* attribute =
        selector == managerName || selector == queueName ? nullptr : &requireSelector(selector);
    std::string text(attribute != nullptr ? valueOf(definition, *attribute) : definition.name);
    text.resize(attribute != nullptr ? static_cast<std::size_t>(attribute->domain.most) : 48, ' ');
    return text;
}

/// The body of MQINQ, of its reply and of MQSET.
struct Attributes {
    explicit Attributes(wire::Reader& reader) {
        const auto selectorCount = reader.integer<std::uint32_t>(reader.order());
        const auto integerCount = reader.integer<std::uint32_t>(reader.order());
        textRoom = reader.integer<std::uint32_t>(reader.order());
        if (selectorCount > mostSelectors) {
            throw wire::WireError("a call names more than " + std::to_string(mostSelectors) + " attributes");
        }
        selectors.resize(selectorCount);
        std::ranges::generate(selectors, [&reader] { return reader.int32(); });
        integers.resize(std::min<std::size_t>(integerCount, mostSelectors));
    }

    void write(wire::Writer& writer) const {
        for (const std::size_t count : {selectors.size(), integers.size(), text.size()}) {
            writer.int32(static_cast<std::int32_t>(count));
        }
        for (const auto* words : {&selectors, &integers}) {
            std::ranges::for_each(*words, [&writer](std::int32_t word) { writer.int32(word); });
        }
        writer.bytes(text);
    }

    std::vector<std::int32_t> selectors;
    std::vector<std::int32_t> integers;
    std::size_t textRoom = 0;
    std::string text;
};

} // namespace

void inquire(Conversation& conversation, Call& call) {
    Attributes body(call.body);
    const auto look = [&](wire::CallHeader& result) {
        const core::Handle& handle = conversation.session().handle(call.handle);
        if (!has(handle.options, wire::openOption::inquire)) {
            throw Refusal(Reason::NotOpenForInquire, handle.name + " is not open for inquiry");
        }
        Definition definition = definitionOf(conversation.manager(), handle);
        if (handle.queue && definition.state.isManaged) { // Its subscription's values are the ones in force.
            const core::DeadLetters::Rule rule = conversation.manager().deadLetters().ruleFor(*handle.queue);
            definition.set(Attr::BOTHRESH, rule.threshold);
            definition.set(Attr::BOQNAME, rule.queue);
        }
        const core::QueueStatus status = handle.queue ? handle.queue->status() : core::QueueStatus();
        definition.set(Attr::CURDEPTH, std::to_string(status.depthAfterMove()));
        definition.set(Attr::IPPROCS, std::to_string(status.inputHandles));
        definition.set(Attr::OPPROCS, std::to_string(status.outputHandles));
        std::size_t count = 0;
        for (const std::int32_t selector : body.selectors) {
            if (selector >= firstTextSelector) {
                body.text += textOf(definition, selector);
            } else if (count < body.integers.size()) {
                body.integers[count++] = numberOf(definition, selector);
            } else {
                result.reason = Reason::IntAttrCountTooSmall;
            }
        }
        if (body.text.size() > body.textRoom) {
            body.text.resize(body.textRoom);
            result.reason = Reason::CharAttrsTooShort;
        }
        if (handle.queue) {
            ++handle.queue->rareTotals().inquiries;
        }
        return core::nothingToSync;
    };
    conversation.answer(call, look, [&body](wire::Writer& writer) { body.write(writer); });
}

void set(Conversation& conversation, Call& call) {
    Attributes body(call.body);
    std::ranges::generate(body.integers, [&call] { return call.body.int32(); });
    conversation.answer(call, [&](wire::CallHeader&) {
        const core::Handle& handle = conversation.session().handle(call.handle);
        if (!has(handle.options, wire::openOption::set)) {
            throw Refusal(Reason::NotOpenForSet, handle.name + " is not open for setting");
        }
        Definition definition = definitionOf(conversation.manager(), handle);
        for (std::size_t index = 0; index < body.selectors.size(); ++index) {
            const core::Attr attribute = requireSelector(body.selectors[index]).id;
            if ((attribute != Attr::GET && attribute != Attr::PUT) || index >= body.integers.size()) {
                throw Refusal(Reason::SelectorError, "only GET and PUT can be set on an open queue");
            }
            definition.set(attribute, body.integers[index] == 0 ? "ENABLED" : "DISABLED");
        }
        // The right to set was checked when the queue was opened.
        conversation.manager().objectCommands().define({.isSystem = true}, std::move(definition), true);
        if (handle.queue) {
            ++handle.queue->rareTotals().sets;
        }
        return conversation.engine().journal().latest();
    });
}

} // namespace orchard::server
