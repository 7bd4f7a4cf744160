#include "transport/conversation.hpp"

#include <api/thread.hpp>

namespace orchard::mq {
namespace {

Dialled dialUnlocked(Lock& lock, const Route route, const api::Settings& factory) {
    const Unlocked unlocked{lock};
    return dial(route, factory);
}

} // namespace

Transport::Transport(api::Settings factory, api::ConnectionEvents& events, ChooseDialect chooseDialect)
    : Lifecycle{std::move(factory), events}, chooseDialect_{chooseDialect},
      identity_{.connectionKey = wire::toHex(randomBytes(16))}, resume_{.token = randomBytes(24)} {}

void Transport::setClientId(const Lock&, const std::string& clientId) {
    identity_.clientId = clientId;
    for (Conversation* conversation : conversations_) {
        conversation->identify();
    }
}

void Transport::noteCheckpoint(const wire::extension::Checkpoint& checkpoint) {
    wire::extension::Checkpoint& known = checkpoints_[peer_.queueManagerId.str()];
    if (std::tie(checkpoint.run, checkpoint.batch) > std::tie(known.run, known.batch)) {
        known = checkpoint;
    }
}

void Transport::connect(Lock& lock, Conversation& first) {
    conversations_.push_back(&first);
    reach(lock, [&] {
        reconnect_ = route_.reconnect;
        firstQueueManagerId_ = peer_.queueManagerId.str();
        dialect_ = chooseDialect_(*this);
        first.begin(lock, links_.front());
        thread_ = api::startThread("orchard-io", [this] { run(); });
    });
}

void Transport::reach(Lock& lock, const std::function<void()>& beginConversations) {
    const std::vector<Route> routes = planRoutes(factory_);
    tryInTurn(routes.size(), "the queue manager",
              [&](std::size_t index) { tryRoute(lock, routes[index], beginConversations); });
}

void Transport::tryRoute(Lock& lock, const Route& route, const std::function<void()>& beginConversations) {
    Dialled socket = dialUnlocked(lock, route, factory_);
    requireWorking();
    if (reconnect_ == api::ReconnectOption::QueueManager && thread_.joinable() &&
        socket.agreed.queueManagerId.view() != firstQueueManagerId_) {
        fail(Reason::ReconnectQmidMismatch, "{} now leads to another queue manager, {}", route.describe(),
             socket.agreed.queueManagerId.str());
    }
    if (thread_.joinable() && socket.agreed.isOrchard() != peer_.isOrchard()) {
        fail(Reason::ReconnectIncompatible, "{} is {} queue manager, and the connection began with the other kind",
             route.describe(), socket.agreed.isOrchard() ? "Orchard's" : "a standard");
    }
    ++resume_.attempt;
    resume_.known = checkpoints_[socket.agreed.queueManagerId.str()];
    route_ = route;
    peer_ = socket.agreed;
    links_ = {std::make_shared<Link>(*this, std::move(socket))};
    settingUp_ = std::this_thread::get_id();
    enter(State::SettingUp);
    try {
        beginConversations();
        if (links_.empty()) {
            throw Interrupted{};
        }
    } catch (const Interrupted&) {
        closeLinks();
        enter(State::Down);
        fail(Reason::QMgrNotAvailable, "cannot connect to {}: {}", route.describe(), loss_);
    } catch (const jms::JMSException&) {
        closeLinks();
        enter(State::Down);
        throw;
    }
    enter(State::Up);
}

std::shared_ptr<Link> Transport::linkWithRoom(Lock& lock) {
    if (const auto found = std::ranges::find_if(links_, &Link::hasRoom); found != links_.end()) {
        return *found;
    }
    const std::uint64_t epoch = conversations_.front()->epoch();
    Dialled socket = dialUnlocked(lock, route_, factory_);
    if (hasEnded() || epoch != conversations_.front()->epoch()) {
        throw Interrupted{};
    }
    if (socket.agreed.queueManager != peer_.queueManager || socket.agreed.queueManagerId != peer_.queueManagerId) {
        fail(Reason::QMgrNameError, "a second socket to {} reached another queue manager, {}", route_.describe(),
             socket.agreed.queueManager.str());
    }
    wakeThread();
    return links_.emplace_back(std::make_shared<Link>(*this, std::move(socket)));
}

void Transport::join(Lock& lock, Conversation& conversation) {
    conversation.setSessionNumber(++sessionCount_);
    joining_.push_back(&conversation);
    try {
        conversation.retrying(lock, [&] { conversation.begin(lock, linkWithRoom(lock)); });
    } catch (...) {
        std::erase(joining_, &conversation);
        throw;
    }
    std::erase(joining_, &conversation);
    conversations_.push_back(&conversation);
}

void Transport::leave(Lock& lock, Conversation& conversation) {
    awaitRestored(lock);
    std::erase(conversations_, &conversation);
    conversation.end(lock);
}

void Transport::close(Lock& lock, Conversation& first) {
    closing_ = true;
    awaitRestored(lock);
    first.beginClosing();
    first.end(lock);
    if (!hasEnded()) {
        end();
    }
    closeLinks();
    const Unlocked unlocked{lock};
    thread_.join();
}

void Transport::awaitRestored(Lock& lock) {
    stateChanged_.wait(lock, [this] { return state_ != State::SettingUp; });
}

void Transport::announceState() {
    std::ranges::for_each(joining_, &Conversation::makeActivity);
    for (Conversation* conversation : conversations_) {
        conversation->makeActivity();
        if (hasEnded()) {
            conversation->owner().failed();
        }
    }
}

void Transport::abortConnection(const std::string& why, bool mayReturn) {
    if (links_.empty()) {
        return;
    }
    loss_ = why;
    closeLinks();
    if (isUp()) {
        handleLoss(fmt::format("{} at {}", peer_.queueManager.str(), route_.describe()), mayReturn);
    }
}

void Transport::restore(Lock& lock) {
    for (Conversation* conversation : conversations_) {
        if (links_.empty()) {
            throw Interrupted{};
        }
        conversation->begin(lock, linkWithRoom(lock));
        conversation->owner().restore(lock);
    }
    // Only now, so that a message which is sent again finds the connection's own subscriptions.
    for (Conversation* conversation : conversations_) {
        conversation->owner().resend(lock);
        dialect_->afterRestore(*conversation);
    }
    std::ranges::for_each(links_, &Link::flush);
}

void Transport::sendSoon(Linger linger) {
    nextLinger_ = std::min(nextLinger_, linger);
    if (linger < linger_) {
        sendDeferred();
        wakeThread();
    }
}

void Transport::sendDeferred() {
    linger_ = std::exchange(nextLinger_, noLinger);
    sendAt_ = linger_ == noLinger ? never : Clock::now() + linger_;
    if (isUp()) {
        for (Conversation* conversation : conversations_) {
            conversation->owner().sendDeferred();
        }
        std::ranges::for_each(links_, &Link::flush);
    }
}

void Transport::run() {
    Lock held = lock();
    while (!hasEnded()) {
        if (isUp()) {
            pollLinks(held);
        } else {
            reconnect(held, peer_.queueManager.str(), [&] { reach(held, [&] { restore(held); }); });
        }
    }
}

void Transport::pollLinks(Lock& lock) {
    wakeUp_.reset();
    std::erase_if(links_, std::mem_fn(&Link::isClosed));
    const std::vector<std::shared_ptr<Link>> links = links_;
    Deadline now = Clock::now();
    if (now >= sendAt_) {
        sendDeferred();
    }
    Deadline wakeUp = sendAt_;
    std::vector<pollfd> wanted;
    for (const auto& link : links) {
        wanted.push_back(link->preparePoll(now, wakeUp));
    }
    wanted.push_back(wakeUp_.wanted());
    lock.unlock();
    pollUntil(wanted, wakeUp);
    lock.lock();
    now = Clock::now();
    for (std::size_t index = 0; index < links.size(); ++index) {
        links[index]->handle(wanted[index], now);
    }
}

} // namespace orchard::mq
