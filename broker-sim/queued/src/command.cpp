#include "command.hpp"

#include "streams.hpp"

#include <charconv>

namespace orchard::queued {
namespace {

constexpr std::size_t mostTopics = 256;

struct Option {
    std::string_view word;
    std::int32_t bit;
};

constexpr auto registerOptions = std::to_array<Option>({
    {"CorrelAsId", registerOption::correlationAsIdentity},
    {"Local", registerOption::local},
    {"NewPubsOnly", registerOption::newOnly},
    {"PubOnReqOnly", registerOption::onRequestOnly},
    {"InformIfRet", registerOption::informIfRetained},
    {"DupsOK", registerOption::duplicatesOk},
    {"NonPers", registerOption::nonPersistent},
    {"Pers", registerOption::persistent},
    {"PersAsPub", registerOption::persistentAsPublished},
    {"PersAsQueue", registerOption::persistentAsQueue},
    {"AddName", registerOption::addName},
    {"NoAlter", registerOption::noAlteration},
    {"FullResp", registerOption::fullResponse},
    {"JoinShared", registerOption::joinShared},
    {"JoinExcl", registerOption::joinExclusive},
    {"VariableUserId", registerOption::variableUser},
});
constexpr auto deregisterOptions = std::to_array<Option>({
    {"CorrelAsId", registerOption::correlationAsIdentity},
    {"DeregAll", registerOption::all},
    {"FullResp", registerOption::fullResponse},
    {"LeaveOnly", registerOption::leaveOnly},
    {"VariableUserId", registerOption::variableUser},
});
constexpr auto updateOptions = std::to_array<Option>({
    {"CorrelAsId", registerOption::correlationAsIdentity},
    {"VariableUserId", registerOption::variableUser},
});
constexpr auto publishOptions = std::to_array<Option>({
    {"CorrelAsId", publishOption::correlationAsIdentity},
    {"RetainPub", publishOption::retain},
    {"OtherSubsOnly", publishOption::othersOnly},
    {"NoReg", publishOption::noRegistration},
    {"Local", publishOption::local},
});
constexpr auto deleteOptions = std::to_array<Option>({{"Local", registerOption::local}});

struct Syntax {
    std::string_view word;
    Verb verb;
    bool isForStreams;
    std::string_view optionElement;
    std::span<const Option> options;
    Reason optionError;
};

constexpr auto syntaxes = std::to_array<Syntax>({
    {"RegSub", Verb::Register, false, "RegOpt", registerOptions, Reason::RegOptionsError},
    {"DeregSub", Verb::Deregister, false, "RegOpt", deregisterOptions, Reason::RegOptionsError},
    {"ReqUpdate", Verb::RequestUpdate, false, "RegOpt", updateOptions, Reason::RegOptionsError},
    {"Publish", Verb::Publish, true, "PubOpt", publishOptions, Reason::PubOptionsError},
    {"DeletePub", Verb::DeletePublication, true, "DelOpt", deleteOptions, Reason::DelOptionsError},
});

struct Parameter {
    std::string_view element;
    std::optional<std::string> Order::* value;
    bool isForStreamsToo;
};

constexpr auto parameters = std::to_array<Parameter>({
    {"StreamName", &Order::stream, true},
    {"SubPoint", &Order::subscriptionPoint, true},
    {"QName", &Order::queue, true},
    {"QMgrName", &Order::manager, true},
    {"Filter", &Order::filter, false},
    {"SubName", &Order::name, false},
    {"SubIdentity", &Order::member, false},
    {"SubUserData", &Order::userData, false},
});

/// The sender's text, short enough for a reply and the log.
std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 48;
    return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

/// The psc folder that says the same.
std::string folderOfRfh1(const Request& request) {
    wire::MessageParts parts = wire::MessageParts::whole(request.descriptor, request.content.data());
    std::string folder = fmt::format("<{}>", commandFolder);
    for (const auto& [name, value] : wire::rfh1::pairsIn(wire::rfh1::take(parts).value())) {
        const std::string element = wire::rfh1::elementNamed(name);
        if ((element == name && (name.starts_with("MQ") || isInstruction(name))) || name.empty() ||
            name.find_first_of("<>&/ \"'=") != std::string::npos) {
            throw Refusal(Reason::RfhParmError, "{} is not a name for an RFH1 command", excerpt(name));
        }
        wire::appendText(folder, element, value);
    }
    return folder + fmt::format("</{}>", commandFolder);
}

std::string findFolder(const Request& request) try {
    if (request.isRfh1()) {
        return folderOfRfh1(request);
    }
    wire::MessageParts parts = request.parts();
    if (!parts.hasRfh2) {
        throw Refusal(Reason::RfhError,
                      "a command needs the format MQHRF2 or MQHRF, not " + excerpt(parts.format.view()));
    }
    std::optional<std::string_view> found;
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        if (wire::FolderReader(*folder).name() == commandFolder && std::exchange(found, folder)) {
            throw Refusal(Reason::RfhDuplicateParm, "the RFH2 has more than one psc folder");
        }
    }
    if (!found) {
        throw Refusal(Reason::RfhParmMissing, "the RFH2 has no psc folder");
    }
    return std::string(*found);
} catch (const wire::WireError& error) {
    throw Refusal(Reason::RfhError, error.what());
}

const Syntax& findSyntax(std::string_view folder) {
    std::optional<std::string> word;
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        if (!element->group.empty()) {
            throw Refusal(Reason::RfhParmError, "the element {} holds other elements", excerpt(element->group));
        }
        if (element->name == "Command" && std::exchange(word, element->text())) {
            throw Refusal(Reason::RfhDuplicateParm, "the psc folder has more than one Command");
        }
    }
    if (!word) {
        throw Refusal(Reason::RfhParmMissing, "the psc folder has no Command");
    }
    const auto* found = std::ranges::find(syntaxes, *word, &Syntax::word);
    if (found == syntaxes.end()) {
        throw Refusal(Reason::RfhCommandError,
                      excerpt(*word) + " is not RegSub, DeregSub, ReqUpdate, Publish or DeletePub");
    }
    return *found;
}

/// IBM's JMS client gives the sum of the bits in place of the words.
std::int32_t readOption(const Syntax& syntax, const std::string& text) {
    std::int32_t known = 0;
    for (const Option& option : syntax.options) {
        if (option.word == text) {
            return option.bit;
        }
        known |= option.bit;
    }
    std::int32_t bits = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bits);
    if (text != "None" && (error != std::errc() || end != text.data() + text.size() || (bits & ~known) != 0)) {
        throw Refusal(syntax.optionError, "{} is not an option of {}", excerpt(text), syntax.word);
    }
    return bits;
}

void readElement(Order& order, const Syntax& syntax, const wire::Element& element) {
    const auto* parameter = std::ranges::find(parameters, element.name, &Parameter::element);
    if (element.name == "Topic") {
        if (order.topics.size() == mostTopics) {
            throw Refusal(Reason::TopicError, "a command has at most {} topics", mostTopics);
        }
        if (order.topics.emplace_back(element.text()).empty()) {
            throw Refusal(Reason::TopicError, "a Topic is empty");
        }
    } else if (element.name == syntax.optionElement) {
        order.options |= readOption(syntax, element.text());
    } else if (parameter != parameters.end() && (parameter->isForStreamsToo || !syntax.isForStreams)) {
        if (std::exchange(order.*parameter->value, element.text())) {
            throw Refusal(Reason::RfhDuplicateParm, "the psc folder has more than one {}", element.name);
        }
    } else if (syntax.verb == Verb::Publish && !isInstruction(element.name)) {
        wire::appendText(order.passedOn, element.name, element.text());
    } else if (element.name != "Command") {
        throw Refusal(Reason::RfhParmError, "{} is not an element of {}", excerpt(element.name), syntax.word);
    }
}

void requireComplete(const Order& order) {
    using namespace registerOption;
    const bool findsByOtherMeans =
        (order.verb == Verb::Deregister && order.has(all)) ||
        ((order.verb == Verb::Deregister || order.verb == Verb::RequestUpdate) && order.name);
    if (order.topics.empty() && !findsByOtherMeans) {
        throw Refusal(Reason::RfhParmMissing, "the command has no Topic");
    }
    if (order.topics.size() > 1 && (order.verb == Verb::RequestUpdate || order.name || order.has(fullResponse))) {
        throw Refusal(Reason::RfhDuplicateParm, "ReqUpdate, SubName and FullResp go with one Topic only");
    }
    for (const std::int32_t rivals : {nonPersistent | persistent | persistentAsPublished | persistentAsQueue,
                                      joinShared | joinExclusive, all | fullResponse}) {
        if (std::popcount(static_cast<std::uint32_t>(order.options & rivals)) > 1) {
            throw Refusal(Reason::RegOptionsError, "two of the options contradict each other");
        }
    }
    if (order.has(joinShared | joinExclusive | leaveOnly) && order.member.value_or("").empty()) {
        throw Refusal(Reason::SubIdentityError, "JoinShared, JoinExcl and LeaveOnly need a SubIdentity");
    }
    if (order.name == "" || (order.has(addName) && !order.name)) {
        throw Refusal(Reason::CommandSubNameError, "the SubName is empty or missing");
    }
}

} // namespace

wire::MessageParts Request::parts() const {
    wire::MessageParts next = wire::MessageParts::whole(descriptor, content.data());
    wire::rfh1::take(next);
    wire::Descriptor inner;
    std::tie(inner.format, inner.encoding, inner.ccsid) = std::tie(next.format, next.encoding, next.ccsid);
    return wire::takeApart(inner, next.body);
}

Order readOrder(const Request& request) try {
    if (!request.content.topic().empty()) {
        // Carrying it out could publish it to the same subscription again, without end.
        throw Refusal(Reason::LoopingPublication, "a subscription's copy of a publication is not a command");
    }
    if (request.descriptor.type != wire::messageType::request &&
        request.descriptor.type != wire::messageType::datagram) {
        throw Refusal(Reason::MsgTypeError, "a command is a request or a datagram");
    }
    const std::string folder = findFolder(request);
    const Syntax& syntax = findSyntax(folder);
    if (syntax.isForStreams == (request.queue.name() == controlQueue)) {
        throw Refusal(Reason::IncorrectQ, "{} belongs on {}", syntax.word,
                      syntax.isForStreams ? "a stream's queue" : controlQueue);
    }
    Order order{.verb = syntax.verb};
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        readElement(order, syntax, *element);
    }
    requireComplete(order);
    if (syntax.isForStreams) {
        if (order.stream && order.stream != request.queue.name()) {
            throw Refusal(Reason::IncorrectStream, "the StreamName is not that of queue " + request.queue.name());
        }
        order.stream = request.queue.name();
    }
    return order;
} catch (const wire::WireError& error) {
    throw Refusal(Reason::RfhStringError, error.what());
}

Identity identityOf(const Request& request, const Order& order, const std::string& localManager) {
    const wire::Descriptor& descriptor = request.descriptor;
    Identity identity{order.queue.value_or(descriptor.replyToQueue.str()),
                      order.manager.value_or(descriptor.replyToQueueManager.str())};
    for (std::string* name : {&identity.queue, &identity.manager}) {
        name->erase(name->find_last_not_of(' ') + 1);
    }
    if (identity.manager.empty()) {
        identity.manager = localManager;
    }
    if (!isValidObjectName(identity.queue)) {
        throw Refusal(Reason::QNameError, "the command needs a valid QName, or else a reply-to queue");
    }
    if (!isValidObjectName(identity.manager)) {
        throw Refusal(Reason::CommandQMgrNameError, excerpt(identity.manager) + " is not a queue manager's name");
    }
    if (order.has(registerOption::correlationAsIdentity)) {
        if (descriptor.correlationId.isZero()) {
            throw Refusal(Reason::CorrelIdError, "CorrelAsId needs a CorrelId that is not zero");
        }
        identity.correlationId = descriptor.correlationId;
    }
    return identity;
}

} // namespace orchard::queued
