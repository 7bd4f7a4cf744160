#include "calls/calls.hpp"
#include "orchard/lending_feed.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;

/// The private verbs of docs/maintainers/protocol.md.
class OrchardDialect final : public Dialect {
public:
    explicit OrchardDialect(Conversation& conversation) : conversation_(conversation) {}

    void takeSpi(Call& call) override {
        switch (extension::readVerb(call.body)) {
        case extension::Verb::Identify:
            session().identify(extension::read<extension::Identify>(call.body));
            return tellCheckpoint();
        case extension::Verb::PutFrame:
            return putFrame(conversation_, call);
        case extension::Verb::Terms:
            terms_ = extension::read<extension::Terms>(call.body);
            return;
        case extension::Verb::Consume:
            return consume(call, extension::read<extension::Consume>(call.body));
        case extension::Verb::Progress:
            return progress(call.handle, extension::read<extension::Progress>(call.body));
        case extension::Verb::Yield:
            if (LendingFeed* feed = feedOf(call.handle)) {
                feed->takeBack(extension::read<extension::Yield>(call.body).keptIndex);
            }
            return;
        case extension::Verb::Fence:
            return fence(call, extension::read<extension::Fence>(call.body));
        case extension::Verb::Settle:
            return settle(call, extension::read<extension::Settle>(call.body));
        case extension::Verb::Resume:
            return resume(call, extension::read<extension::Resume>(call.body));
        case extension::Verb::Acknowledged:
            return acknowledgeAgain(call.handle, extension::read<extension::Acknowledged>(call.body).receipts);
        case extension::Verb::MulticastReport:
            return conversation_.engine().grants().takeReport(session(), call.handle,
                                                              extension::read<extension::MulticastReport>(call.body));
        default:
            conversation_.refuse(call, {Reason::FunctionNotSupported, "the queue manager is older than the client"});
        }
    }

    void takeFlow(const wire::Segment& segment) override {
        if (segment.header.type != wire::SegmentType::RequestMessages) {
            throw wire::WireError("a notification is not expected from Orchard's client");
        }
        const auto request = segment.reader().read<wire::MessageRequest>();
        if (LendingFeed* feed = feedOf(request.handle)) {
            if (wire::has(request.flags, wire::MessageRequest::asksAhead)) {
                session().handle(request.handle).consumer->noteAsksAhead();
            }
            feed->request(request.getOptions);
        }
    }

    void prepareSubscribe(core::SubscribeRequest& request) override {
        if (!conversation_.isRepeatingCall()) {
            termsInUse_ = std::exchange(terms_, std::nullopt);
        }
        request.terms = termsInUse_;
        // The call that unsubscribes has no Terms, and gives the factory's anchor as its topic object.
        const std::string_view anchor = request.terms ? request.terms->anchor : request.wanted.text(Attr::TOPICOBJ);
        request.jmsName = withoutAnchor(request.wanted.name, anchor);
        Grants::prepareSubscribe(conversation_, request);
        if (request.terms && request.terms->noLocal) {
            const core::Peer& peer = session().peer();
            request.wanted.state.rare.edit().excludedOrigin =
                request.wanted.is(Attr::DURABLE, "YES") ? peer.clientId : peer.connectionKey;
        }
    }

    void afterAsyncPut(core::Tally puts, const Refusal* refusal) override {
        if (refusal != nullptr && conversation_.asyncPuts().status.failures == 1) {
            notify(conversation_, extension::PutFailure{refusal->reason(), refusal->what()});
        }
        if (spent_ >= extension::initialPutCredit && conversation_.isDiskBehind()) {
            conversation_.socket().throttle(); // it sends without credit
        }
        spent_ += extension::creditCost(puts.bytes, puts.messages);
        returnCredit();
    }

    void beforeBackout() override { conversation_.forEachFeed<LendingFeed>(&LendingFeed::withdraw); }

    void afterCountedCall(Reason failure, bool durable) override {
        if (claim_) {
            claim_->count(failure, durable);
        }
    }

    bool reconnects() const override { return claim_.has_value(); }

    core::BatchNumber beforeDisconnect() override { return claim_ ? claim_->forgetLedger() : core::nothingToSync; }

    /// An empty queue does not call its consumers, so those that wait are told here.
    void onQuiescing() override { conversation_.forEachFeed<LendingFeed>(&LendingFeed::serveOne); }

    core::BatchNumber afterEnd() override {
        claim_.reset();
        return core::nothingToSync;
    }

    void onSynced() override {
        returnCredit();
        tellCheckpoint();
    }

    void beforeDelivery() override { tellCheckpoint(); }

    bool explain(const Refusal& refusal) override {
        notify(conversation_, extension::Explanation{refusal.what()});
        return false;
    }

private:
    core::Session& session() const { return conversation_.session(); }

    /// Null once the handle is closed: flow may cross a close on the way.
    LendingFeed* feedOf(std::int32_t number) const {
        return Conversation::feedOf<LendingFeed>(conversation_.findReader(number));
    }

    /// Tells a client that reconnects which batch is on disk, so that it can later detect a restore from a backup.
    void tellCheckpoint() {
        if (!claim_) {
            return;
        }
        const extension::Checkpoint synced = conversation_.engine().resumptions().timeline().synced();
        if (std::exchange(toldBatch_, synced.batch) != synced.batch) {
            notify(conversation_, synced);
        }
    }

    void returnCredit() {
        if (spent_ < extension::initialPutCredit / 4) {
            return;
        }
        if (conversation_.isDiskBehind()) {
            conversation_.engine().awaitSync(conversation_.socket());
        } else {
            notify(conversation_, extension::PutCredit{std::exchange(spent_, 0)});
        }
    }

    void consume(const Call& call, extension::Consume terms) {
        const auto start = [&](wire::CallHeader&) {
            using extension::ReadAhead;
            core::Handle& handle = session().handle(call.handle);
            try {
                session().requireGet(handle, false, false);
            } catch (const Refusal& refusal) {
                session().noteRefused(core::Verb::Get, handle, refusal);
                throw;
            }
            const std::int32_t defined = handle.defaults.readAhead;
            const bool streams = terms.readAhead == ReadAhead::AsDefined
                                     ? defined == wire::readAhead::yes
                                     : terms.readAhead == ReadAhead::Yes && defined != wire::readAhead::disabled;
            terms.readAhead = streams ? ReadAhead::Yes : ReadAhead::No;
            handle.consumer->setBackOff({terms.redeliveryDelayMillis, terms.redeliveryMaxDelayMillis});
            terms.consumer = handle.consumer->id();
            if (terms.settlesSingly) {
                handle.consumer->settleSingly();
            }
            handle.consumer->setFeed(std::make_unique<LendingFeed>(conversation_, handle, terms));
            return core::nothingToSync;
        };
        conversation_.answer(call, start, [&terms](wire::Writer& writer) { extension::write(writer, terms); });
    }

    void progress(std::int32_t handle, const extension::Progress& progress) {
        if (LendingFeed* feed = feedOf(handle)) {
            feed->take(progress);
        }
        if (progress.acknowledge) {
            conversation_.holdRepliesUntil(session().commit());
        }
    }

    void settle(const Call& call, const extension::Settle& verb) {
        conversation_.answer(call, [&](wire::CallHeader&) {
            const core::Handle* handle = conversation_.findReader(call.handle);
            return session().settle(verb.consumer, handle != nullptr ? handle->consumer.get() : nullptr, verb.key,
                                    verb.hasFailed);
        });
    }

    void fence(const Call& call, extension::Fence verb) {
        constexpr std::int32_t largestBatch = 2048;
        const extension::FenceAction action = verb.action;
        const auto serve = [&](wire::CallHeader&) {
            core::Handle& handle = session().handle(call.handle);
            LendingFeed* feed = feedOf(call.handle);
            if (feed == nullptr) {
                throw Refusal(Reason::NotOpenForInput, handle.name + " is not being consumed");
            }
            if (action != extension::FenceAction::Recall) {
                verb.isDrained = feed->serveNow(static_cast<std::size_t>(std::clamp(verb.batch, 0, largestBatch)));
            }
            if (action != extension::FenceAction::Keep) {
                feed->withdraw();
            }
            return action == extension::FenceAction::Recall ? handle.consumer->recall(core::Return::Unseen)
                                                            : core::nothingToSync;
        };
        conversation_.answer(call, serve, [&verb](wire::Writer& writer) { extension::write(writer, verb); });
    }

    void resume(const Call& call, const extension::Resume& resume) {
        if (claim_ && !conversation_.isRepeatingCall()) {
            throw wire::WireError("a conversation was resumed twice");
        }
        const auto claim = [&](wire::CallHeader&) {
            if (!claim_) {
                claim_.emplace(conversation_.engine().resumptions(), conversation_, resume);
            }
            // It will ask for the subscriptions and queues that its earlier sessions may still have open.
            if (claim_->ledger() == nullptr ||
                conversation_.manager().sessionServices().closingConnections.contains(session().peer().connectionKey)) {
                throw SearchPending();
            }
            session().recordOutcome = [this] { return claim_->saveLater(); };
            return conversation_.engine().journal().latest(); // which has the claimed ledger
        };
        conversation_.answer(call, claim, [this](wire::Writer& writer) { write(writer, *claim_->ledger()); });
    }

    /// By the id's hash where there is one, or each of thousands of receipts would make the loop wait for the store.
    static bool hasId(core::Queue& queue, core::Queue::Position position, const wire::Id& id) {
        const std::int64_t key = position->second.messageKey();
        return key != core::unknownMessageKey
                   ? key == core::messageKeyOf(id)
                   : descriptorOf(position->second, queue.content(position), 0).messageId == id;
    }

    void acknowledgeAgain(std::int32_t handle, std::string_view receipts) {
        if (feedOf(handle) == nullptr) {
            return;
        }
        core::Queue& queue = *session().handle(handle).queue;
        for (wire::Reader reader(receipts, wire::nativeOrder); !reader.rest().empty();) {
            const auto receipt = reader.read<extension::Receipt>();
            const core::EntryKey key = wire::keyInToken(receipt.token);
            const std::optional<core::Queue::Position> found = queue.finder().findVisible(key);
            try {
                // After a restart, the token of a message that is gone may be a new one's.
                if (found && (*found)->second.backouts > 0 && hasId(queue, *found, receipt.messageId)) {
                    queue.remove(*found);
                    conversation_.holdRepliesUntil(queue.lastWrite());
                }
            } catch (const Refusal&) {
                continue; // The queue has logged the damage and set the message aside.
            }
        }
    }

    Conversation& conversation_;
    std::optional<Resumptions::Claim> claim_;
    /// For the next subscribe call, and for the latest one.
    std::optional<extension::Terms> terms_;
    std::optional<extension::Terms> termsInUse_;
    /// Put credit that has not been given back.
    std::int64_t spent_ = 0;
    std::int64_t toldBatch_ = -1;
};

} // namespace

std::unique_ptr<Dialect> makeOrchardDialect(Conversation& conversation) {
    return std::make_unique<OrchardDialect>(conversation);
}

} // namespace orchard::server
