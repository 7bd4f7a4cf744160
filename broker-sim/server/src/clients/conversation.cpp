#include "clients/conversation.hpp"

#include "calls/calls.hpp"

namespace orchard::server {

using wire::SegmentType;

void writeData(wire::Writer& writer, const core::Outgoing& message, std::size_t length) {
    constexpr std::size_t worthReserving = 64 << 10;
    if (length > worthReserving) {
        wire::reserveForParts(writer.buffer(), length);
    }
    const std::string_view head = std::string_view(message.head).substr(0, length);
    writer.bytes(head);
    writer.bytes(message.rest.substr(0, length - head.size()));
}

std::string& Conversation::output(core::BatchNumber batch) {
    if (held_.empty() && engine().journal().isSynced(batch)) {
        return socket_.output();
    }
    if (held_.empty() || held_.back().batch < batch) {
        held_.push_back({batch, {}});
        engine().awaitSync(socket_);
    }
    return held_.back().bytes;
}

void Conversation::send(LongSegment segment, core::BatchNumber batch) {
    if (output(batch); held_.empty()) {
        socket_.send(std::move(segment));
    } else {
        held_.push_back({held_.back().batch, {}, std::make_unique<LongSegment>(std::move(segment))});
    }
}

void Conversation::awaitWork() {
    repliesAfter_ = untilWorkIsFinished;
    engine().afterRead([this, alive = std::weak_ptr(alive_)] {
        if (alive.expired()) {
            return;
        }
        if (isFinishingWork()) {
            return awaitWork();
        }
        repliesAfter_ = engine().journal().latest();
        for (Held& held : held_) {
            held.batch = std::min(held.batch, repliesAfter_);
        }
        onSynced();
    });
}

void Conversation::afterPut(std::function<void()> action) {
    socket_.suspend();
    awaitPut(std::move(action));
}

void Conversation::awaitPut(std::function<void()> action) {
    engine().afterRead([this, alive = std::weak_ptr(alive_), action = std::move(action)] {
        if (alive.expired() || isClosing()) {
            return;
        }
        if (session_->isPutPending()) {
            return awaitPut(action);
        }
        const core::Journal::OnBehalfOf client(engine().journal(), footprint_.get());
        action();
        socket_.resume();
    });
}

void Conversation::onSynced() {
    for (; !held_.empty() && engine().journal().isSynced(held_.front().batch); held_.pop_front()) {
        if (held_.front().segment) {
            socket_.send(std::move(*held_.front().segment));
        }
        socket_.output().append(held_.front().bytes);
    }
    if (!held_.empty()) {
        engine().awaitSync(socket_);
    }
    if (std::exchange(hasWaitingConsumers_, false)) {
        wakeConsumers();
    }
    if (session_) {
        dialect_->onSynced();
    }
}

bool Conversation::holdsLongSegment() const {
    return std::ranges::any_of(held_, [](const Held& held) { return held.segment != nullptr; });
}

bool Conversation::isCongested() {
    const std::size_t mostHeld = 4 * engine().buffers().share();
    const bool holdsMuch = !held_.empty() && held_.back().bytes.size() > mostHeld;
    hasWaitingConsumers_ = hasWaitingConsumers_ || holdsMuch;
    return holdsMuch || socket_.isCongested();
}

void Conversation::checkQuiescing(std::int32_t options) {
    if (!has(options, wire::openOption::failIfQuiescing)) {
        ignoresQuiescing_ = true;
    } else if (engine().isQuiescing() && !dialect_->reconnects()) {
        throw Refusal(Reason::QMgrQuiescing, "queue manager {} is stopping; commit and close", manager().name());
    }
}

bool Conversation::waitsForRestart(std::int32_t options) const {
    return engine().isQuiescing() && has(options, wire::getOption::failIfQuiescing) && dialect_->reconnects();
}

bool Conversation::needsTime() const {
    return ignoresQuiescing_ || !held_.empty() || session_->hasUncommittedWork() ||
           std::ranges::any_of(session_->handles(), [](const auto& item) {
               return item.second.consumer && item.second.consumer->lentCount() > 0;
           });
}

core::Handle* Conversation::findReader(std::int32_t number) const {
    const auto found = session_->handles().find(number);
    return found != session_->handles().end() && found->second.consumer ? &session_->handle(number) : nullptr;
}

void Conversation::wakeConsumers() {
    if (session_) {
        for (const auto& [number, handle] : session_->handles()) {
            if (handle.consumer) {
                handle.queue->wakeConsumers();
            }
        }
    }
}

wire::SegmentWriter Conversation::reply(const wire::SegmentHeader& request, const wire::CallHeader& result) {
    return {output(repliesAfter_),
            terms().framing,
            {replyTo(request.type), number_, request.request, wire::flag::whole, request.kind},
            result};
}

wire::SegmentWriter Conversation::send(SegmentType type, core::BatchNumber batch, std::uint32_t request) {
    return {output(batch), terms().framing, {type, number_, request, wire::flag::whole, kind_}};
}

wire::SegmentWriter Conversation::sendNotice(std::int32_t handle) {
    return {output(0),
            terms().framing,
            {replyTo(SegmentType::Spi), number_, wire::flowRequest, wire::flag::whole, kind_},
            {.handle = handle}};
}

void Conversation::deliver(wire::Delivery& delivery, const core::Outgoing& message, std::size_t length,
                           core::BatchNumber batch) {
    dialect_->beforeDelivery();
    if (terms().isOrchard && delivery.reason == Reason::None && isTraced()) { // Other clients' gets trace themselves.
        traceDelivery(delivery.prefix.handle, message.size(), message.descriptor.messageId);
    }
    delivery.prefix.globalIndex = ++lastGlobalIndex_;
    delivery.totalLength = static_cast<std::int32_t>(message.size());
    if (socket_.isLong(length)) {
        const wire::SegmentHeader header{SegmentType::AsyncMessage, number_, wire::flowRequest, wire::flag::whole,
                                         kind_};
        return send(LongSegment(terms().framing, header, delivery, message, length), batch);
    }
    wire::SegmentWriter writer = send(SegmentType::AsyncMessage, batch);
    writeDeliveryHead(writer, delivery, length);
    writeData(writer, message, length);
    writer.finish();
    socket_.sendIfPlenty();
}

void Conversation::deliver(std::int32_t handle, std::uint32_t firstIndex, const core::FrameRange& range) {
    dialect_->beforeDelivery();
    std::string data;
    for (std::string_view items = isTraced() ? range.items() : ""; !items.empty();) {
        const wire::FrameItem item = wire::FrameItem::take(items);
        range.frame->frame().unpack(item, data);
        traceDelivery(handle, data.size(), item.messageId);
    }
    lastGlobalIndex_ += static_cast<std::uint32_t>(range.size());
    wire::SegmentWriter writer = sendNotice(handle);
    wire::extension::write(writer, wire::extension::DeliveryFrame{firstIndex, range.key});
    writeFrameHead(writer, range.frame->frame().descriptor, range.frame->frame().header);
    if (const std::string_view items = range.items();
        held_.empty() && socket_.canGather(items.size()) && writer.finishBefore(items.size())) {
        socket_.gather(items, range.frame);
    } else {
        writer.bytes(items);
        writer.finish();
    }
    socket_.sendIfPlenty();
}

void Conversation::refuse(const Call& call, const Refusal& refusal) {
    answer(call, [&refusal](wire::CallHeader&) -> core::BatchNumber { throw refusal; });
}

void Conversation::noteRefused(const Call& call, const Refusal& refusal) const {
    // The session counts the other calls itself.
    core::Counters::Failures& failed = env().counters.failed;
    failed.connects += call.header.type == SegmentType::Connect ? 1 : 0;
    failed.commits += call.header.type == SegmentType::Commit ? 1 : 0;
    failed.inquiries += call.header.type == SegmentType::Inquire ? 1 : 0;
    failed.sets += call.header.type == SegmentType::Set ? 1 : 0;
    if (session_ && refusal.reason() == Reason::NotAuthorized) {
        env().warn("denied {}: {}", session_->describe(), refusal.what());
    }
}

std::optional<Activity> Conversation::activityOf(const Call& call) const {
    using enum wire::pcf::Operation;
    for (const auto& [type, operation] :
         {std::pair(SegmentType::Close, Close), std::pair(SegmentType::Inquire, Inquire),
          std::pair(SegmentType::Set, Set), std::pair(SegmentType::Commit, Commit),
          std::pair(SegmentType::Backout, Backout)}) {
        if (call.header.type == type) {
            const core::Handle* handle = api::findIn(session_->handles(), call.handle);
            return handle != nullptr ? Activity::on(operation, *handle) : Activity{operation};
        }
    }
    return std::nullopt;
}

void Conversation::traceDelivery(std::int32_t handle, std::size_t length, const wire::Id& messageId) const {
    Activity activity = Activity::on(wire::pcf::Operation::Get, session_->handle(handle));
    activity.length = length;
    activity.messageId = messageId;
    trace(activity);
}

void Conversation::handle(const wire::Segment& segment) try {
    const SegmentType type = segment.header.type;
    if (type == SegmentType::Credentials) {
        takeCredentials(segment);
    } else if (type >= SegmentType::XaStart && type <= SegmentType::XaComplete) {
        xa_.carryOut(*this, segment);
    } else if (type >= SegmentType::Connect && type <= SegmentType::RequestPublications) {
        Call call{segment.header, 0, segment.reader()};
        call.handle = readCallHeader(call.body).handle;
        carryOut(call);
    } else if ((type == SegmentType::RequestMessages || type == SegmentType::Notification) && session_) {
        dialect_->takeFlow(segment);
    } else {
        throw wire::WireError(nameOf(type) + " is not expected from a client here");
    }
    if (type == SegmentType::Put || type == SegmentType::Put1) {
        throttleIfFarAhead();
    }
    if (!held_.empty() && held_.back().bytes.size() > (16 << 20) + terms().maxMessage) {
        socket_.throttle();
    }
    if (session_ && session_->mustYield()) {
        afterPut([] {});
    }
} catch (const LookUpPending&) {
    engine().grants().zones().afterLookUp(suspendFor(segment));
} catch (const SearchPending&) {
    engine().afterRead(suspendFor(segment));
}

void Conversation::throttleIfFarAhead() {
    if (engine().pace().isFarBehindFor(*footprint_)) {
        socket_.throttle();
    }
}

void Conversation::carryOut(Call& call) {
    if (call.header.type == SegmentType::Connect) {
        connect(call);
    } else if (!session_) {
        // Orchard's client sends its unanswered verbs right behind an MQCONN that may fail.
        if (call.header.type != SegmentType::Spi || !terms().isOrchard) {
            reply(call.header, {wire::Completion::Failed, Reason::HconnError}).finish();
        }
    } else if (call.header.type == SegmentType::Disconnect) {
        answer(call, [this](wire::CallHeader&) {
            const core::BatchNumber batch = dialect_->beforeDisconnect();
            return std::max(batch, disconnect(core::Ending::Orderly));
        });
    } else {
        carryOutCall(*this, call);
    }
}

std::function<void()> Conversation::suspendFor(const wire::Segment& segment) {
    socket_.suspend();
    return [this, alive = std::weak_ptr(alive_), header = segment.header, order = segment.order,
            body = std::string(segment.body)] {
        if (!alive.expired() && !isClosing()) {
            isRepeatingCall_ = true;
            handle({header, order, body});
            isRepeatingCall_ = false;
            socket_.resume();
        }
    };
}

void Conversation::takeCredentials(const wire::Segment& segment) {
    wire::Reader reader = segment.reader();
    credentials_ = wire::readCredentials(reader);
    wire::SegmentHeader header = segment.header;
    header.type = SegmentType::Status;
    header.flags = wire::flag::accepted;
    wire::SegmentWriter(output(0), terms().framing, header).finish();
}

void Conversation::connect(Call& call) {
    if (session_) {
        throw wire::WireError("MQCONN came twice in one conversation");
    }
    kind_ = call.header.kind;
    dialect_ = terms().isOrchard ? makeOrchardDialect(*this) : makeForeignDialect(*this);
    const auto body = call.body.prefixOf<wire::ConnectCall>(call.body.rest().size());
    Applicant applicant = socket_.applicant();
    applicant.application = body.application.str();
    applicant.applicationType = body.applicationType;
    if (credentials_) {
        applicant.credentials = std::exchange(credentials_, std::nullopt);
    }
    socket_.suspend();
    engine().admission().admit(
        applicant, [this, alive = std::weak_ptr(alive_), header = call.header, body](const Verdict& verdict) {
            if (!alive.expired()) {
                finishConnect({header, 0, {{}, wire::nativeOrder}}, body, verdict);
                if (!session_) {
                    socket_.protocol().noteRefused();
                }
                socket_.resume();
            }
        });
}

void Conversation::finishConnect(const Call& call, wire::ConnectCall body, const Verdict& verdict) {
    const auto start = [&](wire::CallHeader&) {
        // A name that starts with * asks for any queue manager of a queue manager group.
        const std::string_view wanted = body.queueManager.view();
        if (!wanted.empty() && !wanted.starts_with('*') && wanted != manager().name()) {
            throw Refusal(Reason::QMgrNameError, "the queue manager here is {}, not {}", manager().name(), wanted);
        }
        if (const auto* refusal = std::get_if<Refusal>(&verdict)) {
            throw *refusal;
        }
        const net::Address& address = socket_.applicant().address;
        session_ = std::make_unique<core::Session>(
            manager().sessionServices(), core::Peer{.principal = std::get<core::Principal>(verdict),
                                                    .application = body.application.str(),
                                                    .applicationType = body.applicationType,
                                                    .channel = terms().channel,
                                                    .address = fmt::format("{}({})", address.host, address.port),
                                                    .processId = terms().processId,
                                                    .socketNumber = socket_.number(),
                                                    .liveness = &socket_});
        session_->requestStop = [this] {
            socket_.protocol().close({wire::StatusCode::ClosedByUser, "an administrator stopped the connection"});
        };
        socket_.noteConnected();
        if (isTraced()) {
            trace({wire::pcf::Operation::Connect});
        }
        body.flags = 1;
        body.connectionId = session_->id();
        dialect_->afterConnect(body);
        return core::nothingToSync;
    };
    answer(call, start, [&body](wire::Writer& writer) { writer.write(body); });
}

core::BatchNumber Conversation::disconnect(core::Ending ending) {
    if (!session_) {
        return core::nothingToSync;
    }
    if (isTraced()) {
        trace({.operation = wire::pcf::Operation::Disconnect,
               .reason = ending == core::Ending::Orderly ? Reason::None : Reason::ConnectionBroken});
    }
    const auto [batch, closing] = core::Session::dispose(std::move(session_), ending);
    closing_ = closing;
    asyncPuts_ = {};
    return std::max(batch, dialect_->afterEnd());
}

} // namespace orchard::server
