#include "foreign/request_feed.hpp"
#include "queued/deferred_puts.hpp"
#include "wire/no_local.hpp"
#include "wire/spi.hpp"

namespace orchard::server {
namespace {

using wire::Notification;
namespace spi = wire::spi;

/// Clients other than Orchard's.
class ForeignDialect final : public Dialect {
public:
    explicit ForeignDialect(Conversation& conversation) : conversation_(conversation) {}

    void afterConnect(wire::ConnectCall& body) override {
        constexpr std::int32_t reconnectOptions = 0x5000000, mayReconnect = 0x4;
        reconnects_ = has(body.options, reconnectOptions);
        if (reconnects_) {
            body.flags |= mayReconnect;
            id_ = body.connectionId;
            conversation_.engine().returningClients().add(conversation_, body.formerId);
        }
    }

    bool reconnects() const override { return reconnects_; }

    void takeSpi(Call& call) override {
        switch (static_cast<spi::Verb>(wire::Reader(call.body).int32())) {
        case spi::Verb::Query:
            return query(call, spi::readFrame(call.body));
        case spi::Verb::Open:
            return open(call, spi::readFrame(call.body));
        case spi::Verb::Subscribe:
            return subscribe(call, spi::readFrame(call.body));
        case spi::Verb::Put:
            return put(call, spi::readFrame(call.body));
        case spi::Verb::Activate:
            return activate(call, spi::readFrame(call.body));
        case spi::Verb::Reserve:
            return reserveIds(call, spi::readFrame(call.body));
        case spi::Verb::Notify:
            return interruptGets(call, spi::readFrame(call.body));
        }
        conversation_.refuse(call, {Reason::FunctionNotSupported, "the SPI verb is not supported"});
    }

    void takeFlow(const wire::Segment& segment) override {
        wire::Reader reader = segment.reader();
        const Notification confirmation =
            segment.header.type == wire::SegmentType::RequestMessages ? takeRequest(reader) : takeNotification(reader);
        if ((segment.header.flags & wire::flag::confirmRequest) != 0) {
            wire::SegmentWriter writer = conversation_.send(wire::SegmentType::Notification, 0, segment.header.request);
            writer.write(confirmation);
            writer.finish();
        }
    }

    void prepareSubscribe(core::SubscribeRequest& request) override {
        request.terms = std::exchange(terms_, std::nullopt);
        request.mayAlter = request.mayAlter || (request.terms && request.mayResume);
        if (request.terms) {
            request.jmsName = withoutAnchor(request.wanted.name, request.wanted.text(Attr::TOPICOBJ));
        }
        if (request.terms && request.terms->noLocal) {
            request.wanted.state.rare.edit().excludedOrigin = excludedClientId_;
        }
    }

    void afterAsyncPut(core::Tally, const Refusal*) override {
        // Such a client has no flow control by credit, so only a paused socket slows it.
        if (conversation_.isDiskBehind()) {
            conversation_.socket().throttle();
        }
    }

    /// In the MQ interface, an orderly disconnect commits.
    core::BatchNumber beforeDisconnect() override {
        return conversation_.asyncPuts().transactionFailure || session().isInBranch() ? core::nothingToSync
                                                                                      : session().commit();
    }

    core::BatchNumber afterEnd() override {
        conversation_.engine().returningClients().remove(id_);
        return deferred_.releaseAll();
    }

    bool explain(const Refusal&) override { return true; }

private:
    core::Session& session() const { return conversation_.session(); }

    void query(const Call& call, const spi::Frame& frame) {
        conversation_.confirm(call, [&](wire::Writer& writer) { spi::writeQueryReply(writer, frame); });
    }

    void open(const Call& call, const spi::Frame& frame) {
        wire::OpenCall body = spi::readOpen(frame);
        conversation_.answer(
            call, [&](wire::CallHeader& result) { return openWith(conversation_, body, result); },
            [&](wire::Writer& writer) { spi::writeOpenReply(writer, frame, body); });
    }

    /// Only JMS subscribes with this verb.
    void subscribe(const Call& call, const spi::Frame& frame) {
        using wire::extension::Sharing;
        spi::Subscribe body = spi::readSubscribe(frame);
        const auto action = [&](wire::CallHeader& result) {
            const Sharing sharing = body.isShared       ? Sharing::Shared
                                    : body.admitsOthers ? Sharing::Cloned
                                                        : Sharing::Exclusive;
            // To unsubscribe, it resumes by name alone.
            if (has(body.call.descriptor.options, wire::subscribeOption::create)) {
                const std::optional<std::string> clientId = wire::takeNoLocal(body.call.selector);
                excludedClientId_ = clientId.value_or("");
                terms_ = {.sharing = sharing, .noLocal = clientId.has_value()};
            } else if (body.isNamed) {
                terms_ = {.sharing = sharing, .change = wire::extension::Change::Never};
            }
            const core::BatchNumber batch = subscribeWith(conversation_, body.call, result);
            if (result.handle <= 0) {
                // It has resumed a subscription with a provided queue, and will close a second handle all the same.
                wire::OpenCall standIn{.object = {{.type = wire::object::queueManager}}};
                openWith(conversation_, standIn, result);
            } else if (RequestFeed* feed = feedOf(result.handle); feed != nullptr && result.handle != call.handle) {
                const core::Handle& reader = session().handle(result.handle);
                feed->noteJms();
                if (reader.queue->settings().temporary && !body.admitsOthers) {
                    body.readAhead = reader.defaults.readAhead;
                    feed->allowStreaming();
                }
            }
            return batch;
        };
        conversation_.answer(call, action,
                             [&](wire::Writer& writer) { spi::writeSubscribeReply(writer, frame, body); });
    }

    void put(const Call& call, spi::Frame frame) {
        spi::Put body = spi::readPut(frame);
        const auto putOrDefer = [&]() -> core::Session::PutResult {
            core::Handle& handle = session().handle(call.handle);
            if (body.isDeferred) {
                return {.batch = deferred_.add(session(), handle, body.call.descriptor, body.call.options.options,
                                               body.call.data)};
            }
            return putOn(conversation_, handle, body.call, body.delayMillis);
        };
        frame.shared.content = frame.input.content = {}; // The answer may come when the segment is gone.
        // The client waits for this reply even if the put is asynchronous.
        const auto answer = [this, frame, head = call.withoutBody()](const wire::PutCall& message, std::size_t,
                                                                     auto outcome) {
            conversation_.answer(
                head,
                [&](wire::CallHeader& result) {
                    const auto [warning, batch] = outcome();
                    result.reason = warning;
                    return batch;
                },
                [&](wire::Writer& writer) { spi::writePutReply(writer, frame, message); });
        };
        carryOutPut(conversation_, body.call, putOrDefer, answer);
    }

    void activate(const Call& call, const spi::Frame& frame) {
        const spi::Activation body = spi::readActivation(frame);
        conversation_.answer(
            call,
            [&](wire::CallHeader&) {
                return body.cancels ? deferred_.cancel(body.messageId) : deferred_.release(body.messageId);
            },
            [&](wire::Writer& writer) { spi::writeEmptyReply(writer, frame); });
    }

    void reserveIds(const Call& call, const spi::Frame& frame) {
        // The unique end of an id moves over the end of the name to make room; the tag keeps such ids apart.
        wire::Id first = conversation_.env().newId("AMQR");
        const auto unique = first.raw.end() - sizeof(std::uint64_t);
        std::fill(std::copy(unique, first.raw.end(), unique - spi::reservedBytes), first.raw.end(), '\0');
        conversation_.confirm(call, [&](wire::Writer& writer) { spi::writeReserveReply(writer, frame, first); });
    }

    void interruptGets(const Call& call, const spi::Frame& frame) {
        const Reason reason = spi::readNotify(frame);
        conversation_.forEachFeed<RequestFeed>([reason](RequestFeed& feed) { feed.interrupt(reason); });
        conversation_.confirm(call, [&](wire::Writer& writer) { spi::writeEmptyReply(writer, frame); });
    }

    Notification takeRequest(wire::Reader& reader) {
        const auto request = reader.read<wire::MessageRequest>();
        std::optional<wire::Selection> selection;
        if (has(request.flags, wire::MessageRequest::selectionFollows)) {
            selection = wire::readSelection(reader);
        }
        if (RequestFeed* feed = feedOf(request.handle)) {
            feed->take(request, selection);
        } else if (has(request.flags, wire::MessageRequest::byGet)) {
            const bool isOpen = session().handles().contains(request.handle);
            deliverFailure(conversation_, {.prefix = {.handle = request.handle,
                                                      .index = 1,
                                                      .selectionIndex = selection.value_or(wire::Selection()).index},
                                           .reason = isOpen ? Reason::NotOpenForInput : Reason::HobjError});
        }
        return {.handle = request.handle, .code = Notification::requestDone};
    }

    Notification takeNotification(wire::Reader& reader) {
        auto notification = reader.read<Notification>();
        if (notification.code == Notification::connectionState) {
            gate_.started = notification.value == Notification::started;
            if (gate_.started) {
                conversation_.wakeConsumers();
            } else {
                conversation_.forEachFeed<RequestFeed>(&RequestFeed::stopListening);
            }
        } else if (notification.code == Notification::listenersReady) {
            conversation_.forEachFeed<RequestFeed>(
                [&](RequestFeed& feed) { feed.resumeListening(static_cast<std::uint32_t>(notification.value)); });
        } else if (notification.code == Notification::queueState) {
            if (RequestFeed* feed = feedOf(notification.handle)) {
                feed->setListener(has(notification.value, Notification::hasListener));
            }
        }
        ++notification.code;
        return notification;
    }

    /// Null unless the handle is open for reading. The feed is made when it is first needed.
    RequestFeed* feedOf(std::int32_t number) {
        core::Handle* handle = conversation_.findReader(number);
        if (handle != nullptr && Conversation::feedOf<RequestFeed>(handle) == nullptr) {
            handle->consumer->setFeed(std::make_unique<RequestFeed>(conversation_, *handle, gate_));
        }
        return Conversation::feedOf<RequestFeed>(handle);
    }

    Conversation& conversation_;
    bool reconnects_ = false;
    wire::Id id_;
    ListenerGate gate_;
    queued::DeferredPuts deferred_{conversation_.manager()};
    /// These two pass from subscribe() to prepareSubscribe().
    std::optional<wire::extension::Terms> terms_;
    std::string excludedClientId_;
};

} // namespace

std::unique_ptr<Dialect> makeForeignDialect(Conversation& conversation) {
    return std::make_unique<ForeignDialect>(conversation);
}

} // namespace orchard::server
