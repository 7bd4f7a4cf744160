#pragma once

#include "commands/anchor_detour.hpp"
#include "core/commands/object_commands.hpp"

namespace orchard::core {

/// Moves the open producers and the subscriptions that name a topic object to its new string. A first pass checks the
/// subscriptions and changes nothing. Then all switch at one moment, so that no publication falls between them: the
/// producers move, and a detour serves the subscriptions until a second pass has moved them. A start finishes that.
class ObjectCommands::AnchorMove final : public LongJob {
public:
    /// `putInForce` is called at that moment, and may throw Refusal.
    AnchorMove(ObjectCommands& owner, AnchorPlan plan, std::function<void()> putInForce);

    /// Goes straight to the second pass, for a plan that was stored.
    void resume();
    std::shared_ptr<const Progress> progress() const { return progress_; }
    State goOn(Effort& effort) override;

private:
    /// Each with its new topic.
    using Producers = std::vector<std::pair<Handle*, std::string>>;

    /// False while another move of the same object is at work.
    bool claim();
    /// Visits those that have yet to move. True at the end of the pass.
    bool pass(Effort& effort, void (AnchorMove::*visit)(Subscription&));
    std::string topicFor(std::string_view given) const;
    Refusal explained(const Refusal& cause) const;
    void check(Subscription& subscription);
    Producers findProducers() const;
    void switchOver();
    void carry(Subscription& subscription);
    void end();

    ObjectCommands& owner_;
    Journal& journal_;
    AnchorPlan plan_;
    std::function<void()> putInForce_;
    bool hasClaim_ = false;
    /// The address of the last subscription that the pass has seen.
    std::uintptr_t place_ = 0;
    /// Those that no detour can serve. They move with the producers.
    std::vector<std::weak_ptr<Subscription>> unserved_;
    /// Set from the switch on.
    std::optional<AnchorDetour> detour_;
    bool isSaved_ = false;
    std::size_t producersMoved_ = 0;
    std::size_t subscriptionsMoved_ = 0;
    std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

} // namespace orchard::core
