// The message browser, and the test publisher and subscriber.

#include "api/message_view.hpp"
#include "api/operations.hpp"
#include "api/taps.hpp"

#include <api/text.hpp>
#include <wire/rfh2.hpp>

#include <charconv>

namespace orchard::console {
namespace {

constexpr std::size_t pageOfMessages = 25;
constexpr std::int32_t priorityOfJms = 4;

wire::ObjectName queueNamed(const std::string& name) {
    if (!core::isValidObjectName(name)) {
        throw http::Error(http::BadRequest, api::quote(name) + " cannot be the name of a queue");
    }
    wire::ObjectName object;
    object.descriptor.name = name;
    return object;
}

wire::ObjectName destinationOf(const Call& call) {
    const std::optional<std::string> topic = call.optionalText("topic");
    const std::optional<std::string> queue = call.optionalText("queue");
    if (topic.has_value() == queue.has_value()) {
        throw http::Error(http::BadRequest, "a message needs either a topic or a queue");
    }
    if (queue) {
        return queueNamed(*queue);
    }
    wire::ObjectName object;
    object.descriptor.type = wire::object::topic;
    object.topic = *topic;
    return object;
}

/// Opening a model would make a queue, which may outlive the request.
core::Handle& openExisting(const Call& call, core::Session& session, wire::ObjectName& object, std::int32_t options) {
    const core::Definition* named =
        call.manager().objects().find(core::ObjectKind::LocalQueue, object.descriptor.name.view());
    if (named != nullptr && named->kind == core::ObjectKind::ModelQueue) {
        throw core::Refusal(wire::Reason::QTypeError, named->name + " is a model queue, which holds no messages");
    }
    return session.open(object, options).handle;
}

void requirePropertyName(const std::string& name) {
    const auto isLetter = [](char each) { return std::isalpha(static_cast<unsigned char>(each)) != 0 || each == '_'; };
    const auto isLetterOrDigit = [&](char each) { return isLetter(each) || (each >= '0' && each <= '9'); };
    if (name.empty() || !isLetter(name.front()) || !std::ranges::all_of(name, isLetterOrDigit) ||
        name.starts_with("JMS")) {
        throw http::Error(
            http::BadRequest,
            fmt::format("the property name {} must be letters, digits and _, and not start with a digit or JMS",
                        api::quote(name)));
    }
}

/// A browser writes 1.0 as 1, so the request names the properties that are doubles.
wire::FolderValue propertyValue(const std::string& name, const Json& value, const Json& doubles) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    if (value.is_boolean()) {
        return value.get<bool>();
    }
    if (value.is_number_float() || (value.is_number() && std::ranges::count(doubles, Json(name)) > 0)) {
        return value.get<double>();
    }
    if (const std::optional<std::int64_t> number = api::parseInteger(value.dump())) {
        return std::in_range<std::int32_t>(*number) ? wire::FolderValue(static_cast<std::int32_t>(*number)) : *number;
    }
    throw http::Error(http::BadRequest, fmt::format("the property {} must be a string, a number, true or false", name));
}

/// A JMS text message.
std::string dataOf(const Call& call) {
    const Json properties = call.arguments.value("properties", Json::object());
    if (!properties.is_object()) {
        throw http::Error(http::BadRequest, "the argument 'properties' must be an object");
    }
    std::string data;
    wire::Rfh2Writer header(data, wire::ByteOrder::Big, {.format = wire::format::text});
    header.addFolder("<mcd><Msd>jms_text</Msd></mcd>");
    if (!properties.empty()) {
        header.beginFolder("usr");
        for (const auto& [name, value] : properties.items()) {
            requirePropertyName(name);
            wire::appendValue(data, name, propertyValue(name, value, call.arguments.value("doubles", Json::array())));
        }
        header.endFolder("usr");
    }
    return data + call.text("body");
}

core::EntryKey firstKeyOf(const Call& call) {
    const std::optional<std::string> after = call.optionalText("after");
    if (!after) {
        return 0;
    }
    core::EntryKey key = 0;
    const char* end = after->data() + after->size();
    if (const auto [stop, fault] = std::from_chars(after->data(), end, key); stop != end || fault != std::errc()) {
        throw http::Error(http::BadRequest, "the argument 'after' must be the key of a message");
    }
    return key + 1;
}

using SendOutcome = std::variant<wire::Reason, core::Refusal>;

/// Keeps the session of a publication that goes in slices, since that cannot leave the queue manager's thread.
class PendingSend final : public core::LongJob {
public:
    PendingSend(std::unique_ptr<core::Session> session, std::function<void(SendOutcome)> tell)
        : session_(std::move(session)), tell_(std::move(tell)) {}

    State goOn(core::Effort&) override {
        if (!outcome_ && !session_->isPutPending()) {
            try {
                outcome_ = session_->finishPut().warning;
            } catch (const core::Refusal& refusal) {
                outcome_ = refusal;
            }
        }
        if (!outcome_ || session_->isFinishingWork()) {
            return State::Going;
        }
        tell_(*outcome_);
        return State::Ended;
    }

private:
    std::unique_ptr<core::Session> session_;
    std::function<void(SendOutcome)> tell_;
    std::optional<SendOutcome> outcome_;
};

} // namespace

Json browseMessages(Call& call) {
    wire::ObjectName object = queueNamed(call.text("queue"));
    core::EntryKey from = firstKeyOf(call);
    // A session cannot leave the queue manager's thread, so it only checks authority. The walk goes by name.
    const std::string name = call.engine.ask([&] {
        core::Session session(call.manager().sessionServices(), call.peer());
        const core::Handle& handle = openExisting(call, session, object, wire::openOption::browse);
        session.requireGet(handle, true, false);
        handle.consumer->seeker().browseFrom(from);
        return handle.queue->name();
    });
    bool hasMore = false;
    Json rows = gatherMessages(call.engine, pageOfMessages, [&]() -> std::optional<Snapshot> {
        const std::shared_ptr<core::Queue> queue = call.manager().queues().find(name);
        hasMore = false;
        const std::optional<core::Queue::Position> next = queue ? queue->finder().visibleFrom(from) : std::nullopt;
        if (!next) {
            return std::nullopt;
        }
        Snapshot snapshot = snapshotOf(*queue, *next, call.manager().env().now());
        from = snapshot.key + 1;
        hasMore = queue->finder().visibleFrom(from).has_value();
        return snapshot;
    });
    return {{"rows", std::move(rows)}, {"hasMore", hasMore}};
}

Json sendMessage(Call& call) {
    wire::ObjectName object = destinationOf(call);
    const std::string data = dataOf(call);
    wire::Descriptor descriptor;
    descriptor.format = wire::format::rfh2;
    descriptor.priority = priorityOfJms;
    descriptor.persistence = call.flag("persistent") ? wire::persistence::yes : wire::persistence::no;
    wire::PutOptions options;
    options.options = wire::putOption::warnIfUnmatched | (call.flag("retain") ? wire::putOption::retain : 0);
    const auto outcome = call.engine.await<SendOutcome>([&](const std::function<void(SendOutcome)>& tell) {
        auto session = std::make_unique<core::Session>(call.manager().sessionServices(), call.peer());
        core::Handle& handle = openExisting(call, *session, object, wire::openOption::output);
        if (handle.node == nullptr && wire::has(options.options, wire::putOption::retain)) {
            throw core::Refusal(wire::Reason::OptionsError, "only a publication can be retained");
        }
        try {
            tell(session->put(handle, descriptor, options, data).warning);
        } catch (const core::PutPending&) {
            call.manager().sessionServices().unattended.add(std::make_unique<PendingSend>(std::move(session), tell));
        }
    });
    if (const auto* refusal = std::get_if<core::Refusal>(&outcome)) {
        throw *refusal;
    }
    return {{"messageId", wire::toHex(descriptor.messageId.view())},
            {"matched", std::get<wire::Reason>(outcome) == wire::Reason::None}};
}

Json openTap(Call& call) {
    const TapFilter filter{call.text("topic"), call.optionalText("selector").value_or(""),
                           call.flag("characterWildcards")};
    return {{"id", call.engine.ask([&] { return call.taps.open(call.peer(), filter); })}};
}

Json drainTap(Call& call) {
    const std::string id = call.text("id");
    std::uint64_t skipped = 0;
    Json rows = gatherMessages(call.engine, Tap::mostWaiting, [&]() -> std::optional<Snapshot> {
        Tap& tap = call.taps.find(call.principal, id);
        skipped = tap.skipped();
        const std::optional<core::Queue::Position> position = tap.consumer().next();
        if (!position) {
            return std::nullopt;
        }
        Snapshot snapshot = snapshotOf(tap.consumer().queue(), *position, call.manager().env().now());
        tap.consumer().takeForGood(*position);
        return snapshot;
    });
    return {{"rows", std::move(rows)}, {"skipped", skipped}};
}

Json closeTap(Call& call) {
    const std::string id = call.text("id");
    call.engine.run([&] { call.taps.close(call.principal, id); });
    return Json::object();
}

} // namespace orchard::console
