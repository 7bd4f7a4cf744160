#include "core/topics/topic_tree.hpp"

namespace orchard::core {
namespace {

/// Clients of MQ mark nothing, so a temporary topic is known by its shape: `TEMP/<prefix>/<unique>` below any anchor.
bool isTemporaryTopic(const TopicNode& node) {
    constexpr std::size_t fewestDigits = 32;
    const std::string_view level = node.level();
    if (level.size() - (level.find_last_not_of("0123456789abcdefABCDEF") + 1) < fewestDigits) {
        return false;
    }
    const TopicNode* above = node.parent;
    while (above != nullptr && above->level() != "TEMP") {
        above = above->parent;
    }
    return above != nullptr;
}

} // namespace

bool TopicNode::isHeld() const {
    return parent == nullptr || !children.empty() || object != nullptr || !exact.empty() || !wild.empty() ||
           publishers > 0 || retained;
}

void TopicNode::leaveLine() {
    older_->newer_ = newer_;
    newer_->older_ = older_;
    older_ = newer_ = this;
}

void TopicNode::lineUpAfter(TopicNode& older) {
    older_ = &older;
    newer_ = std::exchange(older.newer_, this);
    newer_->older_ = this;
}

void TopicTree::noteUse(TopicNode& node) {
    if (&node == &root_) {
        return;
    }
    node.leaveLine();
    if (isTemporaryTopic(node)) {
        noteReleased(node);
        return;
    }
    node.lastUsed_ = env_.now();
    node.lineUpAfter(*root_.older_);
    pruning_.setNoLaterThan(env_.now() + std::max<Millis>(life_, 1));
}

void TopicTree::noteReleased(TopicNode& node) {
    if (!node.isInLine() && !node.isHeld()) {
        node.lastUsed_ = std::numeric_limits<Millis>::min();
        node.lineUpAfter(root_);
        pruning_.setNoLaterThan(env_.now() + 1);
    }
}

void TopicTree::setLife(Millis life) {
    life_ = life;
    pruning_.set(env_.now());
}

bool TopicTree::isCrowded() const {
    return nodes_.isLarge() || nodes_.isInTheWay();
}

bool TopicTree::relieve() {
    const bool crowded = isCrowded();
    if ((crowded && root_.isInLine()) || cacheMemory_.isInTheWay()) {
        pruning_.setNoLaterThan(env_.now() + 1);
    }
    return crowded;
}

void TopicTree::requireRoom() {
    prune();
    nodes_.requireRoom();
}

void TopicTree::prune() {
    std::size_t steps = 0;
    for (; steps < sliceSteps && cacheMemory_.isInTheWay(); ++steps) {
        dropCache(*caches_.front().node);
    }
    // Nodes have a slice of their own, so that a refusal never comes while only caches were dropped.
    const bool hasCachesLeft = std::exchange(steps, 0) == sliceSteps;
    while (steps < sliceSteps && root_.isInLine() && (root_.newer_->lastUsed_ <= env_.now() - life_ || isCrowded())) {
        TopicNode* node = root_.newer_;
        node->leaveLine();
        for (++steps; !node->isHeld() && !node->isInLine(); ++steps) {
            erase(*std::exchange(node, node->parent));
        }
    }
    if (hasCachesLeft || steps >= sliceSteps) {
        pruning_.setNoLaterThan(env_.now() + 1);
    } else if (root_.isInLine()) {
        constexpr Millis shortestRest = 250;
        pruning_.setNoLaterThan(std::max(root_.newer_->lastUsed_ + life_, env_.now() + shortestRest));
    }
}

} // namespace orchard::core
