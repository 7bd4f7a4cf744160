// MQINQ and MQSET.

#include "calls/calls.hpp"
#include "core/objects/attributes.hpp"
#include "wire/pcf_ids.hpp"

#include <api/text.hpp>

namespace orchard::server {
namespace {

using core::Definition;

constexpr std::size_t mostSelectors = 256, nameLength = 48;
constexpr core::Kinds queueKinds = kindsOf(core::ObjectKind::LocalQueue) | kindsOf(core::ObjectKind::AliasQueue) |
                                   kindsOf(core::ObjectKind::RemoteQueue);

Definition definitionOf(core::QueueManager& manager, const core::Handle& handle) {
    const Definition* definition = manager.objects().find(handle.kind, handle.name);
    if (definition == nullptr) {
        throw Refusal(handle.queue ? Reason::QDeleted : Reason::ObjectTypeError, handle.name + " has no definition");
    }
    return *definition;
}

void addStatus(core::QueueManager& manager, const core::Handle& handle, Definition& definition) {
    if (handle.queue && definition.state.isManaged) { // Its subscription's values are the ones in force.
        const core::DeadLetters::Rule rule = manager.deadLetters().ruleFor(*handle.queue);
        definition.set(Attr::BOTHRESH, rule.threshold);
        definition.set(Attr::BOQNAME, rule.queue);
    }
    const core::QueueStatus status = handle.queue ? handle.queue->status() : core::QueueStatus();
    definition.set(Attr::CURDEPTH, std::to_string(status.depthAfterMove()));
    definition.set(Attr::IPPROCS, std::to_string(status.inputHandles));
    definition.set(Attr::OPPROCS, std::to_string(status.outputHandles));
    definition.set(Attr::NAMCOUNT, std::to_string(core::itemsOf(definition.text(Attr::NAMES)).size()));
}

std::size_t lengthOf(const core::Attribute& attribute) {
    return attribute.domain.isList() ? nameLength : static_cast<std::size_t>(attribute.domain.most);
}

/// Answers the selectors of one MQINQ.
class Answers {
public:
    Answers(const Definition& object, const Definition& queueManager) : object_(object), queueManager_(queueManager) {}

    std::int32_t number(std::int32_t selector) {
        constexpr std::int32_t notApplicable = -1;
        if (selector == wire::pcf::id::queueType && core::isQueue(object_.kind)) {
            return core::mqIdentityOf(object_.kind).queueType;
        }
        const auto [attribute, value] = find(selector);
        return value ? attribute.mq.numberOf(core::itemsOf(*value).at(0)).value_or(notApplicable) : notApplicable;
    }

    std::string text(std::int32_t selector) {
        if (selector == core::mqIdentityOf(object_.kind).nameSelector) {
            return padded(object_.name, nameLength);
        }
        if (selector == wire::pcf::id::queueManagerName) {
            return padded(queueManager_.name, nameLength);
        }
        const auto [attribute, value] = find(selector);
        if (!value || !attribute.domain.isList()) {
            return value ? padded(*value, lengthOf(attribute)) : std::string(lengthOf(attribute), '*');
        }
        std::string names;
        std::ranges::for_each(core::itemsOf(*value), [&](const auto& each) { names += padded(each, nameLength); });
        return names;
    }

    bool hasInapplicable() const { return hasInapplicable_; }

private:
    static std::string padded(std::string_view text, std::size_t length) {
        std::string result(text);
        result.resize(length, ' ');
        return result;
    }

    /// The value is absent if only other types of queue have the attribute.
    std::pair<const core::Attribute&, std::optional<std::string_view>> find(std::int32_t selector) {
        if (const core::Attribute* own = core::findSelector(kindsOf(object_.kind), selector)) {
            return {*own, object_.text(own->id)};
        }
        const core::Attribute* other = core::findSelector(core::isQueue(object_.kind) ? queueKinds : 0, selector);
        if (other != nullptr) {
            hasInapplicable_ = true;
            return {*other, std::nullopt};
        }
        // A fact about the queue manager, such as its command level, is given on any handle.
        const core::Attribute* fact = core::findSelector(kindsOf(core::ObjectKind::QueueManager), selector);
        if (fact == nullptr || (fact->access != core::Access::ReadOnly && fact->id != Attr::CCSID)) {
            throw Refusal(Reason::SelectorError, "{} has no attribute {}", object_.name, selector);
        }
        return {*fact, queueManager_.text(fact->id)};
    }

    const Definition& object_;
    const Definition& queueManager_;
    bool hasInapplicable_ = false;
};

/// MQSET of these takes only the authority to set. Any other attribute takes that to change the queue.
constexpr std::pair<Attr, Reason> settable[] = {
    {Attr::GET, Reason::InhibitValueError},          {Attr::PUT, Reason::InhibitValueError},
    {Attr::TRIGGER, Reason::TriggerControlError},    {Attr::TRIGDPTH, Reason::TriggerDepthError},
    {Attr::TRIGMPRI, Reason::TriggerMsgPriorityErr}, {Attr::TRIGTYPE, Reason::TriggerTypeError},
    {Attr::TRIGDATA, Reason::AttrValueError},        {Attr::DISTL, Reason::AttrValueError}};

bool isWithin(const core::Domain& domain, const std::string& value) {
    if (domain.type == core::ValueType::Text || domain.type == core::ValueType::Name) {
        return value.empty() ||
               (domain.type == core::ValueType::Text ? api::isValidUtf8(value) : core::isValidObjectName(value));
    }
    const std::optional<std::int64_t> number = api::parseInteger(value);
    if (!number) {
        return domain.type == core::ValueType::Flag || std::ranges::count(api::split(domain.keywords, " "), value) > 0;
    }
    return domain.type == core::ValueType::Number && *number >= domain.least && *number <= domain.most;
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
        addStatus(conversation.manager(), handle, definition);
        Answers answers(definition, conversation.manager().objects().queueManager());
        std::size_t count = 0;
        for (const std::int32_t selector : body.selectors) {
            if (!core::MqNumbers{selector}.isInteger()) {
                body.text += answers.text(selector);
            } else if (count < body.integers.size()) {
                body.integers[count++] = answers.number(selector);
            } else {
                result.reason = Reason::IntAttrCountTooSmall;
            }
        }
        if (body.text.size() > body.textRoom) {
            body.text.resize(body.textRoom);
            result.reason = Reason::CharAttrsTooShort;
        }
        if (answers.hasInapplicable()) {
            result.reason = Reason::SelectorNotForType;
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
    std::string_view characters = call.body.rest().substr(0, body.textRoom);
    conversation.answer(call, [&](wire::CallHeader&) {
        const core::Handle& handle = conversation.session().handle(call.handle);
        if (!has(handle.options, wire::openOption::set)) {
            throw Refusal(Reason::NotOpenForSet, handle.name + " is not open for setting");
        }
        Definition definition = definitionOf(conversation.manager(), handle);
        core::Principal principal = conversation.session().peer().principal;
        bool needsChange = false;
        auto integer = body.integers.begin();
        for (const std::int32_t selector : body.selectors) {
            const core::Attribute* attribute = core::findSelector(kindsOf(definition.kind), selector);
            if (attribute == nullptr || attribute->access != core::Access::Alterable) {
                throw Refusal(Reason::SelectorError, "{} has no attribute {} that can be set", handle.name, selector);
            }
            const bool isInteger = attribute->mq.isInteger();
            if (isInteger ? integer == body.integers.end() : characters.size() < lengthOf(*attribute)) {
                throw Refusal(isInteger ? Reason::IntAttrCountError : Reason::CharAttrLengthError, "{} has no value",
                              attribute->name());
            }
            const std::string_view field = characters.substr(0, isInteger ? 0 : lengthOf(*attribute));
            characters.remove_prefix(field.size());
            const std::string value =
                isInteger ? attribute->mq.valueOf(*integer++) : wire::unlabelledText(wire::Chars<256>(field).view());
            const auto* listed = std::ranges::find(settable, attribute->id, &std::pair<Attr, Reason>::first);
            needsChange = needsChange || listed == std::end(settable);
            if (!isWithin(attribute->domain, value)) {
                throw Refusal(listed != std::end(settable) ? listed->second : Reason::AttrValueError,
                              "{} cannot be '{}'", attribute->name(), value);
            }
            definition.set(attribute->id, value);
        }
        // The right to set was checked when the queue was opened.
        principal.isSystem = principal.isSystem || !needsChange;
        const core::Connection origin = conversation.manager().events().stateOrigin(wire::pcf::origin::set);
        conversation.manager().objectCommands().define(principal, std::move(definition), true);
        if (handle.queue) {
            ++handle.queue->rareTotals().sets;
        }
        return conversation.engine().journal().latest();
    });
}

} // namespace orchard::server
