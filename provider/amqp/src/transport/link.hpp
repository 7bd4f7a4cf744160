#pragma once

#include "transport/channel.hpp"

namespace orchard::amqp {

/// An AMQP link that is attached again after a reconnection. Made, used and destroyed under the transport's lock.
class Link {
public:
    using Role = LinkRole;

    struct Terms {
        Role role = Role::Other;
        bool receives = false;
        /// Unique if empty.
        std::string name;
        /// Closing such a link would delete what is at its other end, so it is only detached.
        bool durable = false;
        /// How the text of an error begins.
        std::string attempt;
        /// Says what the link leads to, at each attach: it gets a receiver's source, or a sender's target.
        std::function<void(pn_terminus_t*)> describe;
    };

    Link(Channel& channel, Terms terms);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    virtual ~Link();

    /// Attaches it, waiting for the transport if need be. Throws JMSException.
    virtual void open(Lock& lock);
    /// The same on a transport that is up, but also throws Interrupted.
    void openNow(Lock& lock);
    /// Waits for the broker to have let go of it. Never throws.
    void close(Lock& lock);
    /// Closes it so that what is at its other end is deleted. Throws JMSException or Interrupted.
    void deleteNode(Lock& lock);

    bool isAttached() const { return state_ == State::Attached; }
    bool isAttaching() const { return state_ == State::Attaching; }
    const Terms& terms() const { return terms_; }
    /// Throws, once, why the broker refused or ended it, if it has.
    void throwFault() { fault_ ? std::rethrow_exception(std::exchange(fault_, nullptr)) : void(); }

    static void dispatch(pn_event_t* event);

protected:
    /// Null while it is detached.
    pn_link_t* get() const { return link_; }
    Channel& channel() const { return channel_; }
    Transport& transport() const { return channel_.transport(); }
    const std::exception_ptr& fault() const { return fault_; }
    /// Starts one transfer.
    pn_delivery_t* transfer(std::string_view bytes);
    /// Gives it up without waiting.
    void giveUp(std::exception_ptr fault);

    // A link that needs several exchanges to attach overrides these three. It is attaching until it calls accept().

    /// Asks for what its terms say.
    virtual void attach();
    /// The broker has attached its end.
    virtual void answered() { accept(); }
    /// The broker has detached its end before accept().
    virtual void refused(const Condition& condition) { giveUp(condition.failureOf(terms_.attempt)); }
    void attachAs(const std::string& name, const std::function<void(pn_terminus_t*)>& describe);
    void accept();

    virtual void attached() {}
    virtual void flowed() {}
    virtual void onTimer() {}
    virtual void updated(pn_delivery_t*) {}
    /// Its deliveries are gone, or about to go.
    virtual void ended() {}

private:
    friend class Channel;
    enum class State { Detached, Attaching, Attached, Detaching };

    void detach(bool closing);
    void restore(Role role);
    void handle(pn_event_t* event);
    /// Starts to detach. dispatch() frees Proton's link when the broker answers.
    void release();
    void abandon();
    void drop();

    Channel& channel_;
    const Terms terms_;
    pn_link_t* link_ = nullptr;
    State state_ = State::Detached;
    bool wanted_ = false;
    std::exception_ptr fault_;
};

/// Owns a link for an object that lives outside the lock. It gives access only with the lock, and takes the lock to
/// destroy the link.
template <class Kind>
class LockedLink {
public:
    explicit LockedLink(Transport& transport) : transport_{transport} {}
    ~LockedLink() {
        const Lock lock = transport_.lock();
        link_.reset();
        transport_.flush();
    }

    Kind& set(const Lock&, std::unique_ptr<Kind> link) { return *(link_ = std::move(link)); }
    Kind& operator()(const Lock&) const { return *link_; }

private:
    Transport& transport_;
    std::unique_ptr<Kind> link_;
};

/// Sets a terminus's address and capabilities.
void describeNode(pn_terminus_t* terminus, const std::string& address, const std::vector<std::string>& capabilities);

} // namespace orchard::amqp
