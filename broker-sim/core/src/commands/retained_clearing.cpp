#include "commands/retained_clearing.hpp"

namespace orchard::core {

MessageCommands::RetainedClearing::RetainedClearing(MessageCommands& owner, Principal principal, std::string pattern)
    : owner_(owner), principal_(std::move(principal)), pattern_(std::move(pattern)) {}

MessageCommands::RetainedClearing::RetainedClearing(MessageCommands& owner, const Record& stored)
    : owner_(owner), isChecked_(true), key_(stored.key) {
    wire::Reader reader(stored.value, wire::ByteOrder::Little);
    pattern_ = reader.counted();
    // The numbers of publications that have gone are given out again.
    lastSequence_ = std::min(lastSequence_, reader.int64());
    if (queue_ && queue_->id() == reader.int64()) {
        save();
    } else {
        queue_.reset();
    }
}

void MessageCommands::RetainedClearing::save() {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(pattern_);
    writer.int64(lastSequence_);
    writer.int64(queue_->id());
    journal_.write(record::retainedClearing, key_, std::move(bytes));
}

bool MessageCommands::RetainedClearing::pass(Effort& effort,
                                             const std::function<void(TopicNode&, const std::string&)>& visit) {
    const match::TopicPattern pattern(pattern_, match::WildcardScheme::Topic);
    return !queue_ || queue_->isDeleted() ||
           place_.goOn(owner_.topics_, pattern, [&](TopicNode& node, const std::string& topic) {
               if (!effort.take()) {
                   return false;
               }
               if (owner_.retained_.find(node) != nullptr && sequenceOf(*node.retained) <= lastSequence_ &&
                   pattern.matches(topic)) {
                   visit(node, topic);
               }
               return true;
           });
}

LongJob::State MessageCommands::RetainedClearing::goOn(Effort& effort) try {
    const auto check = [this](TopicNode&, const std::string& topic) {
        owner_.authorizer_.requireTopic(principal_, Right::Clear, topic);
        hasFoundAny_ = true;
    };
    const auto clear = [&](TopicNode& node, const std::string&) {
        // The bodies go in the order of their topics, so each may dirty another page of the store.
        constexpr std::size_t stepsOfErasing = 8;
        effort.spend(stepsOfErasing);
        owner_.retained_.clear(node);
        ++progress_->count;
    };
    if (!isChecked_) {
        if (!pass(effort, check)) {
            return State::Going;
        }
        if (!hasFoundAny_) {
            throw Refusal(Reason::NoRetainedMsg, "no retained publication matches " + api::quote(pattern_));
        }
        isChecked_ = true;
        place_ = {};
    }
    if (pass(effort, clear)) {
        return end();
    }
    if (key_.empty()) {
        key_ = wire::toHex(owner_.env_.newId().view());
        save();
    }
    return State::Going;
} catch (const Refusal& refusal) {
    progress_->refusal = refusal;
    return end();
}

LongJob::State MessageCommands::RetainedClearing::end() {
    if (!key_.empty()) {
        journal_.erase(record::retainedClearing, key_);
    }
    progress_->hasEnded = true;
    return State::Ended;
}

} // namespace orchard::core
