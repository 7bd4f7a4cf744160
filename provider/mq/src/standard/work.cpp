#include "standard/work.hpp"

namespace orchard::mq::standard {

using wire::SegmentType;

bool Work::isBegun() const {
    return hasWork_ ||
           std::ranges::any_of(inHand_, [this](const Taken& taken) { return inbox_.isInWork(taken.arrival); });
}

void Work::noteSend(bool isAsynchronous, bool isPersistent) {
    hasWork_ = hasWork_ || isTransacted();
    hasAsynchronousPuts_ = hasAsynchronousPuts_ || (isAsynchronous && isTransacted());
    mustCheckPuts_ = mustCheckPuts_ || (isAsynchronous && isTransacted() && !isPersistent);
}

void Work::noteTaken(Source& source, Arrival arrival) {
    if (isAutomatic()) {
        inHand_.push_back({&source, std::move(arrival), {}});
    } else {
        hasWork_ = true;
        isLost_ = isLost_ || !inbox_.isInWork(arrival);
    }
}

void Work::noteDealtWith(Lock& lock) {
    const bool isAlone = !isBegun();
    hasWork_ = true;
    if (isAlone) {
        commitIfAlone(lock);
    }
}

void Work::returnUnseen(Lock& lock, Source& source) {
    if (inbox_.holdsWork(source) && !isBegun()) {
        source.noteSentBack();
        backOut(lock);
    }
}

void Work::returnParked(Lock& lock) {
    for (Source* source : inbox_.sources()) {
        if (source->isParked && !source->readsAhead()) {
            returnUnseen(lock, *source);
        }
    }
}

void Work::release(Lock& lock, Source& source, const PutBack& putBack) {
    returnUnseen(lock, source);
    hasOrphan_ = hasOrphan_ || inbox_.holdsWork(source);
    for (Taken& taken : inHand_) {
        if (taken.source == &source) {
            taken.source = nullptr;
            taken.putBack = putBack;
        }
    }
    if (hasOrphan_ && isAutomatic() && inHand_.empty()) {
        backOut(lock);
    }
}

void Work::acknowledgeTaken(Lock& lock) {
    hasWork_ = isBegun();
    inHand_.clear();
    if (hasWork_) {
        commitIfAlone(lock);
    }
}

/// Otherwise the work waits for the commit that follows the unseen message.
void Work::commitIfAlone(Lock& lock) {
    if (hasOrphan_) {
        return backOut(lock);
    }
    hasWork_ = false; // The loss of the link costs the application nothing here.
    if (!conversation_.isUsable()) {
        return;
    }
    completes([&] {
        inbox_.beforeEndOfWork(lock);
        hasWork_ = inbox_.holdsWork();
        if (!hasWork_) {
            calls_.end(lock, SegmentType::Commit);
        }
    });
}

void Work::failRolledBack(Lock& lock, std::string_view why) {
    backOut(lock);
    fail(Reason::BackedOut, isTransacted()
                                ? fmt::format("the transaction was rolled back, because {}", why)
                                : fmt::format("nothing was acknowledged, because {}; the messages come again", why));
}

std::string Work::takePutFailure(Lock& lock) {
    std::string failure;
    mustCheckPuts_ = false;
    if (std::exchange(hasAsynchronousPuts_, false)) {
        completes([&] {
            if (const wire::PutStatus status = calls_.putStatus(lock); status.failures > 0) {
                failure = "a send in the transaction failed with " + describe(static_cast<Reason>(status.reason));
            }
        });
    }
    return failure;
}

void Work::commit(Lock& lock) {
    const Transport& transport = conversation_.transport();
    transport.requireWorking();
    if (conversation_.isUsable() && (hasWork_ || isTransacted())) {
        completes([&] { inbox_.beforeEndOfWork(lock); });
        transport.requireWorking();
    }
    if (const std::string failure = mustCheckPuts_ && !isLost_ ? takePutFailure(lock) : ""; !failure.empty()) {
        failRolledBack(lock, failure);
    }
    if (isLost_) {
        failRolledBack(lock, "the connection was lost");
    }
    if (!hasWork_ && (!isTransacted() || !conversation_.isUsable() || inbox_.holdsWork())) {
        return;
    }
    if (hasOrphan_ || inbox_.holdsWork()) {
        failRolledBack(lock, "a message had come for one of the session's consumers that the program had not received");
    }
    const bool hadWork = std::exchange(hasWork_, false);
    Result result;
    if (!completes([&] { result = calls_.end(lock, SegmentType::Commit); }) && hadWork) {
        std::rethrow_exception(failure(Reason::CallInterrupted,
                                       "cannot commit for certain: the connection broke before the answer came, so it "
                                       "may or may not have taken effect",
                                       transport.failure()));
    }
    result.explanation = takePutFailure(lock);
    if (result.failed()) {
        backOut(lock);
        result.require("cannot commit");
    }
}

/// In the automatic modes a failed message stays in the client, as with IBM's. One that is not persistent could not
/// go back, and one that is would be overtaken by those that were read ahead.
void Work::rollback(Lock& lock) {
    bool needsBackout = !isAutomatic();
    while (!inHand_.empty()) {
        auto [source, arrival, putBack] = std::move(inHand_.back());
        inHand_.pop_back();
        // What a listener has taken from another consumer may not be asked for again, and would hold up the session.
        needsBackout = needsBackout || source == nullptr || (!source->hasListener && inbox_.isInWork(arrival));
        if (source == nullptr) {
            putBack(lock, arrival);
            continue;
        }
        arrival.descriptor.backoutCount += arrival.descriptor.backoutCount < INT32_MAX ? 1 : 0;
        arrival.message.reset();
        arrival.hasFailedHere = true;
        source->arrived.push_front(std::move(arrival));
        source->isParked = false;
    }
    needsBackout ? backOut(lock) : conversation_.makeActivity();
    conversation_.transport().requireWorking();
}

void Work::backOut(Lock& lock) {
    if (conversation_.isUsable()) { // A lost link has rolled back by itself.
        completes([&] {
            inbox_.beforeEndOfWork(lock);
            calls_.end(lock, SegmentType::Backout);
        });
        takePutFailure(lock); // It must not count against the next transaction.
    }
    inbox_.forgetWork();
    std::erase_if(inHand_, [](const Taken& taken) { return taken.arrival.workEpoch != 0; });
    hasWork_ = isLost_ = hasOrphan_ = false;
}

void Work::abandon(Lock& lock) {
    if (isTransacted() || isBegun() || hasOrphan_ || inbox_.holdsWork()) {
        backOut(lock);
    }
}

void Work::linkLost() {
    isLost_ = isLost_ || (hasWork_ && !isAutomatic());
    hasWork_ = isLost_;
    hasOrphan_ = hasAsynchronousPuts_ = mustCheckPuts_ = false;
}

} // namespace orchard::mq::standard
