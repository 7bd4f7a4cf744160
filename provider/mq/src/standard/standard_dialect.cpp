#include "standard/standard_dialect.hpp"

#include "standard/session.hpp"

#include <api/catalogue.hpp>

namespace orchard::mq::standard {

using api::Property;

void refuse(const std::string& attempt, std::string_view what) {
    fail(Reason::FunctionNotSupported, "{}: {} needs Orchard's queue manager, and this is a standard one", attempt,
         what);
}

void requireStandard(const api::Settings& settings, const std::string& attempt) {
    const auto refuseIf = [&](Property property, bool needsOrchard) {
        if (settings.isSet(property) && needsOrchard) {
            refuse(attempt, fmt::format("{}({})", api::describe(property).name(), settings.text(property)));
        }
    };
    refuseIf(Property::SubChange, settings.choice<api::SubChange>(Property::SubChange) == api::SubChange::Update);
    refuseIf(Property::RedeliveryDelay, settings.number(Property::RedeliveryDelay) > 0);
    refuseIf(Property::Multicast, settings.number(Property::Multicast) > 0);
    refuseIf(Property::MulticastInterface, !settings.text(Property::MulticastInterface).empty());
}

StandardDialect::StandardDialect(Transport& transport) : transport_{transport} {
    requireStandard(transport.factory(), "cannot connect to " + transport.route().describe());
}

std::unique_ptr<api::ProviderSession> StandardDialect::openSession(jms::SessionMode mode, api::FailureSink sendFailed) {
    return std::make_unique<Session>(transport_, facts_, mode, std::move(sendFailed));
}

void StandardDialect::prepareConnect(const Conversation& conversation, wire::ConnectCall& call) {
    constexpr std::int32_t jmsCallFlags = 7;
    call.callFlags = jmsCallFlags;
    if (transport_.reconnects()) {
        call.options = static_cast<std::int32_t>(transport_.route().reconnect);
        call.formerId = conversation.connectionId();
    }
}

void StandardDialect::afterConnect(Lock& lock, Conversation& conversation) {
    if (first_ == nullptr) {
        first_ = &conversation;
    }
    Calls calls{conversation};
    if (&conversation == first_) {
        if (facts_.connectionId.isZero()) {
            facts_.connectionId = conversation.connectionId();
        }
        facts_.commandLevel = calls.commandLevel(lock);
    }
    calls.deadLetterQueue(lock);
}

void StandardDialect::afterRestore(Conversation& conversation) {
    if (Calls{conversation}.isShared()) {
        conversation.sendSegment(
            {.type = wire::SegmentType::Notification, .request = wire::flowRequest}, [](wire::Writer& writer) {
                writer.write(wire::Notification{.handle = -1, .code = wire::Notification::reconnected});
            });
    }
}

wire::OpenCall StandardDialect::temporaryQueueCall() const {
    using namespace wire::openOption;
    return plainOpen(wire::object::queue, "", output | inquire | failIfQuiescing);
}

bool StandardDialect::isPermanent(Lock& lock, Conversation& conversation, std::int32_t handle) {
    constexpr std::int32_t permanentDynamic = 2;
    return transport_.factory().isSet(Property::TempModel) &&
           Calls{conversation}
                   .inquire(lock, handle, {{wire::attribute::definitionType}, 1, 0}, "cannot look at TEMPMODEL")
                   .number(wire::attribute::definitionType) == permanentDynamic;
}

/// A temporary dynamic queue refuses persistent messages, so its URI tells whoever replies to send none.
void StandardDialect::describeTemporaryQueue(Lock& lock, Conversation& conversation, std::int32_t handle,
                                             api::Settings& settings) {
    settings.set(Property::QManager, transport_.peer().queueManager.view());
    if (!isPermanent(lock, conversation, handle)) {
        settings.set(Property::Persistence, "NON");
    }
}

} // namespace orchard::mq::standard
