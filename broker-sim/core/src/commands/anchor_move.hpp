#pragma once

#include "commands/anchor_detour.hpp"
#include "core/commands/object_commands.hpp"

namespace orchard::core {

/// Moves the open producers and the subscriptions that name a topic object to its new string. A first pass checks them
/// and changes nothing. Then all switch at one moment, so that no publication falls between them. Until a second pass
/// has come to them, a producer moves when it is used, and a detour serves the subscriptions. A start finishes that.
class ObjectCommands::AnchorMove final : public LongJob {
public:
    /// `putInForce` is called at that moment, and may throw Refusal.
    AnchorMove(ObjectCommands& owner, AnchorPlan plan, std::function<void()> putInForce);

    /// Goes straight to the second pass, for a plan that was stored.
    void resume();
    std::shared_ptr<const Progress> progress() const { return progress_; }
    State goOn(Effort& effort) override;

private:
    /// False while another move of the same object is at work.
    bool claim();
    /// Checks or carries those that have yet to move. These three return true at the end of the pass.
    bool pass(Effort& effort);
    bool passProducers(Effort& effort);
    bool passSubscriptions(Effort& effort);
    bool concerns(const Handle& handle) const;
    std::string topicFor(std::string_view given) const;
    Refusal explained(const Refusal& cause) const;
    void check(Subscription& subscription);
    void check(Handle& producer);
    void switchOver();
    void carry(Subscription& subscription);
    void carry(Handle& producer);
    void end();

    ObjectCommands& owner_;
    Journal& journal_;
    AnchorPlan plan_;
    std::function<void()> putInForce_;
    bool hasClaim_ = false;
    /// The last that the pass has seen. The session and the subscription may have gone.
    struct Place {
        Session* session = nullptr;
        std::int32_t handle = 0;
        bool isPastProducers = false;
        std::uintptr_t subscription = 0;
    };
    Place place_;
    /// These two move at the switch: subscriptions that no detour can serve, and producers that send by multicast,
    /// whose use ends with their handle.
    std::vector<std::weak_ptr<Subscription>> unserved_;
    std::vector<std::pair<std::weak_ptr<MulticastUse>, Handle*>> multicasting_;
    /// These two are set from the switch on.
    std::optional<AnchorDetour> detour_;
    Connection followingPuts_;
    bool isSaved_ = false;
    std::size_t producersMoved_ = 0;
    std::size_t subscriptionsMoved_ = 0;
    std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

} // namespace orchard::core
