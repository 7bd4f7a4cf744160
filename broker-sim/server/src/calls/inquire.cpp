// MQINQ and MQSET.

#include "calls/calls.hpp"

namespace orchard::server {
namespace {

using core::Definition;
using core::Refusal;
using wire::Reason;

constexpr std::int32_t firstTextSelector = 2001;
constexpr std::size_t mostSelectors = 256;

/// An attribute under the number that the MQ interface gives it.
struct Selector {
    std::int32_t number;
    std::string_view attribute;
    /// Of text.
    std::size_t length = 0;
    /// The keywords that stand for 0, 1 and so on.
    std::array<std::string_view, 5> keywords{};
};

constexpr std::array selectors = std::to_array<Selector>({
    {4, "DEFSOPT", 0, {"", "", "SHARED", "", "EXCL"}},
    {5, "DEFPSIST", 0, {"NO", "YES"}},
    {6, "DEFPRTY"},
    {7, "DEFTYPE", 0, {"", "PREDEFINED", "PERMDYN", "TEMPDYN"}},
    {8, "HARDENBO", 0, {"NO", "YES"}},
    {9, "GET", 0, {"ENABLED", "DISABLED"}},
    {10, "PUT", 0, {"ENABLED", "DISABLED"}},
    {11, "MAXHANDS"},
    {12, "USAGE", 0, {"NORMAL", "XMITQ"}},
    {13, "MAXMSGL"},
    {15, "MAXDEPTH"},
    {16, "MSGDLVSQ", 0, {"PRIORITY", "FIFO"}},
    {22, "BOTHRESH"},
    {23, "SHARE", 0, {"NO", "YES"}},
    {24, "TRIGGER", 0, {"NO", "YES"}},
    {33, "MAXUMSGS"},
    {183, "TREELIFE"},
    {184, "DEFPRESP", 0, {"", "SYNC", "ASYNC"}},
    {187, "PSMODE", 0, {"DISABLED", "COMPAT", "ENABLED"}},
    {188, "DEFREADA", 0, {"NO", "YES", "DISABLED"}},
    {190, "PROPCTL", 0, {"COMPAT", "NONE", "ALL", "FORCE", "V6COMPAT"}},
    {2002, "TARGET", 48},
    {2004, "CRDATE", 12},
    {2005, "CRTIME", 8},
    {2006, "DEADQ", 48},
    {2013, "DESCR", 64},
    {2014, "DESCR", 64},
    {2019, "BOQNAME", 48},
    {2027, "ALTDATE", 12},
    {2028, "ALTTIME", 8},
    {2032, "QMID", 48},
});

const Selector& findSelector(std::int32_t number) {
    const auto* found = std::ranges::find(selectors, number, &Selector::number);
    if (found == selectors.end()) {
        throw Refusal(Reason::SelectorError, "attribute " + std::to_string(number) + " is not known");
    }
    return *found;
}

const Definition& definitionOf(core::QueueManager& manager, const core::Handle& handle) {
    const Definition* definition = manager.objects().find(handle.kind, handle.name);
    if (definition == nullptr) {
        throw Refusal(handle.queue ? Reason::QDeleted : Reason::ObjectTypeError, handle.name + " has no definition");
    }
    return *definition;
}

/// The numbers that no attribute holds.
std::optional<std::int64_t> factOf(const core::Handle& handle, std::int32_t selector) {
    static const core::QueueStatus none;
    const core::QueueStatus& status = handle.queue ? handle.queue->status() : none;
    switch (selector) {
    case 2: // character set
        return 819;
    case 3:
        return status.depth;
    case 14:
        return wire::priority::highest;
    case 17:
        return status.inputHandles;
    case 18:
        return status.outputHandles;
    case 20: // type of queue
        return handle.kind == core::ObjectKind::AliasQueue ? 3 : handle.kind == core::ObjectKind::RemoteQueue ? 6 : 1;
    case 30: // has units of work
        return 1;
    case 31: // command level; from 800, IBM's client offers JMS 2.0
        return 900;
    case 32: // platform: Unix
        return 3;
    case 34:  // distribution lists
    case 273: // advanced capability
        return 0;
    default:
        return std::nullopt;
    }
}

std::int32_t numberOf(const Definition& definition, const core::Handle& handle, std::int32_t number) {
    if (const std::optional<std::int64_t> fact = factOf(handle, number)) {
        return static_cast<std::int32_t>(*fact);
    }
    constexpr std::int32_t notApplicable = -1;
    const Selector& selector = findSelector(number);
    const std::string_view value = definition.text(selector.attribute);
    const auto* keyword = std::ranges::find(selector.keywords, value);
    if (!value.empty() && keyword != selector.keywords.end()) {
        return static_cast<std::int32_t>(keyword - selector.keywords.begin());
    }
    return static_cast<std::int32_t>(definition.number(selector.attribute, notApplicable));
}

std::string textOf(const Definition& definition, std::int32_t number) {
    constexpr std::int32_t commandQueue = 2003, managerName = 2015, queueName = 2016;
    if (number == managerName || number == queueName || number == commandQueue) {
        const wire::Chars<48> name(number == commandQueue ? core::QueueManager::commandQueue : definition.name);
        return {name.raw.begin(), name.raw.end()};
    }
    const Selector& selector = findSelector(number);
    std::string text(definition.text(selector.attribute));
    text.resize(selector.length, ' ');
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
        if (!wire::has(handle.options, wire::openOption::inquire)) {
            throw Refusal(Reason::NotOpenForInquire, handle.name + " is not open for inquiry");
        }
        Definition definition = definitionOf(conversation.manager(), handle);
        if (handle.queue && definition.is("_MANAGED", "YES")) { // Its subscription's values are the ones in force.
            const core::DeadLetters::Rule rule = conversation.manager().deadLetters().ruleFor(*handle.queue);
            definition.set("BOTHRESH", rule.threshold);
            definition.set("BOQNAME", rule.queue);
        }
        std::size_t count = 0;
        for (const std::int32_t selector : body.selectors) {
            if (selector >= firstTextSelector) {
                body.text += textOf(definition, selector);
            } else if (count < body.integers.size()) {
                body.integers[count++] = numberOf(definition, handle, selector);
            } else {
                result.reason = Reason::IntAttrCountTooSmall;
            }
        }
        if (body.text.size() > body.textRoom) {
            body.text.resize(body.textRoom);
            result.reason = Reason::CharAttrsTooShort;
        }
        if (handle.queue) {
            ++handle.queue->status().inquiries;
        }
    };
    conversation.answer(call, look, [&body](wire::Writer& writer) { body.write(writer); });
}

void set(Conversation& conversation, Call& call) {
    Attributes body(call.body);
    std::ranges::generate(body.integers, [&call] { return call.body.int32(); });
    conversation.answer(call, [&](wire::CallHeader&) {
        const core::Handle& handle = conversation.session().handle(call.handle);
        if (!wire::has(handle.options, wire::openOption::set)) {
            throw Refusal(Reason::NotOpenForSet, handle.name + " is not open for setting");
        }
        Definition definition = definitionOf(conversation.manager(), handle);
        for (std::size_t index = 0; index < body.selectors.size(); ++index) {
            const Selector& selector = findSelector(body.selectors[index]);
            if ((selector.attribute != "GET" && selector.attribute != "PUT") || index >= body.integers.size()) {
                throw Refusal(Reason::SelectorError, "only GET and PUT can be set on an open queue");
            }
            definition.set(selector.attribute, body.integers[index] == 0 ? "ENABLED" : "DISABLED");
        }
        // The right to set was checked when the queue was opened.
        conversation.manager().objects().define({.isSystem = true}, std::move(definition), true);
        if (handle.queue) {
            ++handle.queue->status().sets;
        }
    });
}

} // namespace orchard::server
