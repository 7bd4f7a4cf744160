#include "transport/link.hpp"

namespace orchard::amqp {

void describeNode(pn_terminus_t* terminus, const std::string& address, const std::vector<std::string>& capabilities) {
    if (!address.empty()) {
        pn_terminus_set_address(terminus, address.c_str());
    }
    pn_data_t* data = pn_terminus_capabilities(terminus);
    pn_data_put_array(data, false, PN_SYMBOL);
    pn_data_enter(data);
    for (const std::string& capability : capabilities) {
        pn_data_put_symbol(data, bytesOf(capability));
    }
    pn_data_exit(data);
}

Link::Link(Channel& channel, Terms terms) : channel_{channel}, terms_{std::move(terms)} {
    channel_.links_.push_back(this);
}

Link::~Link() {
    release();
    std::erase(channel_.links_, this);
}

void Link::attach() {
    // No subscription's link has such a name.
    attachAs(terms_.name.empty() ? fmt::format("orchard|link{}", transport().nextNumber()) : terms_.name,
             terms_.describe);
}

void Link::attachAs(const std::string& name, const std::function<void(pn_terminus_t*)>& describe) {
    link_ = (terms_.receives ? pn_receiver : pn_sender)(channel_.session(), name.c_str());
    pn_link_set_context(link_, this);
    pn_link_set_snd_settle_mode(link_, PN_SND_UNSETTLED);
    describe(terms_.receives ? pn_link_source(link_) : pn_link_target(link_));
    pn_link_open(link_);
    state_ = State::Attaching;
    fault_ = nullptr;
}

void Link::accept() {
    state_ = State::Attached;
    channel_.makeActivity();
    attached();
}

void Link::open(Lock& lock) {
    channel_.retrying(lock, [&] { openNow(lock); });
}

void Link::openNow(Lock& lock) {
    if (state_ == State::Detached) {
        attach();
    }
    channel_.awaitAnswer(lock, [this] { return !isAttaching(); });
    if (!isAttached()) {
        throwFault();
        fail(Reason::HobjError, terms_.attempt + ": it is closed");
    }
    wanted_ = true;
}

void Link::restore(Role role) {
    if (wanted_ && terms_.role == role && state_ == State::Detached) {
        attach();
    }
}

void Link::detach(bool closing) {
    if (link_ != nullptr && state_ != State::Detaching) {
        closing ? pn_link_close(link_) : pn_link_detach(link_);
        state_ = State::Detaching;
    }
}

void Link::close(Lock& lock) {
    wanted_ = false;
    detach(!terms_.durable);
    completes([&] { channel_.awaitAnswer(lock, [this] { return link_ == nullptr; }); }); // A lost socket closes it too.
}

void Link::deleteNode(Lock& lock) {
    wanted_ = false;
    detach(true);
    channel_.awaitAnswer(lock, [this] { return link_ == nullptr; });
    throwFault();
}

void Link::release() {
    if (link_ != nullptr) {
        detach(!terms_.durable);
        pn_link_set_context(link_, nullptr);
    }
}

void Link::abandon() {
    wanted_ = false;
    release();
    drop();
}

void Link::giveUp(std::exception_ptr fault) {
    fault_ = std::move(fault);
    release();
    drop();
}

void Link::drop() {
    if (std::exchange(link_, nullptr) != nullptr) {
        state_ = State::Detached;
        channel_.makeActivity();
        ended();
    }
}

pn_delivery_t* Link::transfer(std::string_view bytes) {
    const std::uint64_t tag = transport().nextNumber();
    pn_delivery_t* delivery = pn_delivery(link_, pn_dtag(reinterpret_cast<const char*>(&tag), sizeof tag));
    pn_link_send(link_, bytes.data(), bytes.size());
    pn_link_advance(link_);
    return delivery;
}

void Link::dispatch(pn_event_t* event) {
    pn_link_t* link = pn_event_link(event);
    const pn_event_type_t type = pn_event_type(event);
    if (auto* self = static_cast<Link*>(pn_link_get_context(link))) {
        self->handle(event);
    }
    if (type == PN_LINK_REMOTE_DETACH || type == PN_LINK_REMOTE_CLOSE) {
        pn_link_free(link);
    }
}

void Link::handle(pn_event_t* event) {
    switch (pn_event_type(event)) {
    case PN_LINK_REMOTE_OPEN:
        // Without a terminus it is a refusal, whose cause comes with the detach.
        if (isAttaching() && pn_terminus_get_type(terms_.receives ? pn_link_remote_source(link_)
                                                                  : pn_link_remote_target(link_)) != PN_UNSPECIFIED) {
            answered();
        }
        return;
    case PN_LINK_FLOW:
        return isAttached() ? flowed() : void();
    case PN_DELIVERY:
        return isAttached() ? updated(pn_event_delivery(event)) : void();
    default: {
        pn_condition_t* cause = pn_link_remote_condition(link_);
        const Condition condition{cause};
        const bool wasAsked = state_ == State::Detaching && !pn_condition_is_set(cause);
        if (isAttaching()) {
            refused(condition);
        } else {
            giveUp(wasAsked ? nullptr : condition.failureOf(terms_.attempt));
        }
        transport().flush(); // Our detach must be written before the link is freed.
    }
    }
}

} // namespace orchard::amqp
