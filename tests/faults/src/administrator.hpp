#pragma once

#include "clients.hpp"

#include <orchard/jms.hpp>

#include <functional>

namespace orchard::faults {

/// Does a team's routine work, and makes its slips, while the clients of a fault run work.
/// Failures throw std::runtime_error.
class Administrator {
public:
    /// Defines what the clients need, before they start.
    static void prepare(const test::BrokerAddress& broker);

    /// `strike` ends the broker and starts it again. It is called in the middle of some operations.
    /// `settle` waits until the broker serves. It is for one with a standby, which a busy machine can make take over
    /// at any time, and is empty otherwise.
    Administrator(const test::BrokerAddress& broker, Clients& clients, unsigned seed, std::function<void()> strike,
                  std::function<void()> settle)
        : broker_(broker), clients_(clients), random_(seed), strike_(std::move(strike)), settle_(std::move(settle)) {}

    /// Does the next of its operations, and names it. All but the first need Orchard's dialect.
    std::string operate(bool isStandard);
    /// Replaces a subscription, and takes one message from the backlog that was set aside, without writing that down.
    /// Returns it as `SINK STREAM NUMBER`.
    std::string loseOneMessage();
    /// Writes down what is still set aside, once the clients have ended.
    void takeStock();

    const Log& log() const { return log_; }

private:
    bool oneIn(int cases) { return std::uniform_int_distribution(1, cases)(random_) == 1; }

    void deployWrongly(const std::string& sink, bool isStandard);
    void replace(const std::string& sink);
    void moveAnchor();
    void replay(const std::string& queue);

    void leaveBacklog(const std::string& sink);
    /// Runs a command, which must succeed. If the broker is struck under it, it is run again, and may then fail with
    /// the text `done`.
    void carryOut(const test::Arguments& arguments, const std::string& input, std::string_view done);
    /// Strikes, one time in three, at some moment before `hasEnded` holds or just after. Says whether it did.
    bool mayStrike(const std::function<bool()>& hasEnded);

    /// Does something that changes nothing, and again if a takeover may have made it fail.
    void look(const std::function<void()>& action) const;
    std::string display(const std::string& command) const;
    std::string subscriptionId(const std::string& sink) const;
    std::vector<std::string> setAsideQueues() const;
    std::vector<jms::Message> browse(const std::string& queue) const;

    const test::BrokerAddress& broker_;
    Clients& clients_;
    std::mt19937 random_;
    std::function<void()> strike_;
    std::function<void()> settle_;
    int operations_ = 0;
    Log log_;
};

} // namespace orchard::faults
