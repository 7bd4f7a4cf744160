#include "clients/long_output.hpp"

#include "engine.hpp"

namespace orchard::server {

LongOutput::LongOutput(Engine& engine, const std::function<void()>& onChange)
    : messages_(engine.manager().messages()), loan_(engine, onChange) {}

void LongOutput::add(LongSegment segment) {
    memory_ = memory() + segment.memory();
    waiting_.push_back({std::move(segment), {}});
}

bool LongOutput::prepare(const core::MessageRef& message) {
    return messages_.isInMemory(*message) || loan_.isFor(*message) ||
           (empty() && !loan_.isOut() && loan_.request(message));
}

bool LongOutput::refill(std::string& out, std::size_t most) {
    const core::SharedBytes body = empty() ? nullptr : loan_.get(waiting_.front().segment.message());
    if (!body) {
        return false;
    }
    auto& [segment, behind] = waiting_.front();
    for (const std::size_t end = out.size() + most; !segment.isWritten() && out.size() < end;) {
        segment.writePart(out, *body);
    }
    if (segment.isWritten()) {
        out += behind;
        memory_ -= segment.memory() + (waiting_.size() > 1 ? behind.size() : 0);
        waiting_.pop_front();
    }
    return true;
}

} // namespace orchard::server
