#include "transport/conversation.hpp"

#include <api/thread.hpp>
#include <common/connecting.hpp>

namespace orchard::mq {
namespace {

Dialled dialUnlocked(Lock& lock, const Route route, const api::Settings& factory) {
    const std::unique_ptr<Lock, void (*)(Lock*)> relock(&lock, [](Lock* held) { held->lock(); });
    lock.unlock();
    return dial(route, factory);
}

} // namespace

Transport::Transport(api::Settings factory, api::ConnectionEvents& events)
    : factory_{std::move(factory)}, timeout_{factory_.number(api::Property::ConnectTimeout)}, events_{events},
      identity_{.connectionKey = wire::toHex(randomBytes(16)), .revision = wire::extension::revision},
      resume_{.token = randomBytes(24)} {}

void Transport::setClientId(const std::string& clientId) {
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
    reach(lock, [&](Lock&) {
        reconnect_ = route_.reconnect;
        firstQueueManagerId_ = peer_.queueManagerId.str();
        first.begin(lock, links_.front());
        thread_ = api::startThread("orchard-io", [this] { run(); });
    });
}

void Transport::reach(Lock& lock, const std::function<void(Lock&)>& beginConversations) {
    const std::vector<Route> routes = planRoutes(factory_);
    tryInTurn(routes.size(), "the queue manager", closing_,
              [&](std::size_t index) { tryRoute(lock, routes[index], beginConversations); });
}

void Transport::tryRoute(Lock& lock, const Route& route, const std::function<void(Lock&)>& beginConversations) {
    Dialled socket = dialUnlocked(lock, route, factory_);
    requireWorking();
    if (reconnect_ == api::ReconnectOption::QueueManager && thread_.joinable() &&
        socket.agreed.queueManagerId.view() != firstQueueManagerId_) {
        fail(Reason::ReconnectQmidMismatch,
             route.describe() + " now leads to another queue manager, " + socket.agreed.queueManagerId.str());
    }
    ++resume_.attempt;
    resume_.known = checkpoints_[socket.agreed.queueManagerId.str()];
    route_ = route;
    peer_ = socket.agreed;
    links_ = {std::make_shared<Link>(*this, std::move(socket))};
    settingUp_ = std::this_thread::get_id();
    enter(State::SettingUp);
    try {
        beginConversations(lock);
        if (links_.empty()) {
            throw Interrupted{};
        }
    } catch (const Interrupted&) {
        closeLinks();
        enter(State::Down);
        fail(Reason::QMgrNotAvailable, "cannot connect to " + route.describe() + ": " + loss_);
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
        fail(Reason::QMgrNameError, "a second socket to " + route_.describe() + " reached another queue manager, " +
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
    awaitSettled(lock);
    std::erase(conversations_, &conversation);
    conversation.end(lock);
}

void Transport::close(Lock& lock, Conversation& first) {
    closing_ = true;
    awaitSettled(lock);
    first.beginHurry();
    first.end(lock);
    if (!hasEnded()) {
        failure_ = std::make_exception_ptr(jms::IllegalStateException("the connection is closed"));
        enter(State::Ended);
    }
    closeLinks();
    lock.unlock();
    thread_.join();
    lock.lock();
}

void Transport::requireWorking() const {
    if (hasEnded()) {
        std::rethrow_exception(failure_);
    }
}

void Transport::awaitSettled(Lock& lock) {
    stateChanged_.wait(lock, [this] { return state_ != State::SettingUp; });
}

void Transport::enter(State state) {
    state_ = state;
    stateChanged_.notify_all();
    wakeThread();
    for (const auto* group : {&conversations_, &joining_}) {
        std::ranges::for_each(*group, &Conversation::makeActivity);
    }
}

void Transport::closeLinks() {
    std::ranges::for_each(std::exchange(links_, {}), &Link::close);
}

void Transport::breakDown(const std::string& why, Outlook outlook) {
    if (links_.empty()) {
        return;
    }
    loss_ = why;
    closeLinks();
    if (!isUp()) {
        return;
    }
    if (!closing_) {
        events_.connectionLost();
    }
    if (reconnects() && outlook == Outlook::MayReturn && !closing_) {
        enter(State::Down);
        return;
    }
    end(mq::failure(Reason::ConnectionBroken, "the connection to " + peer_.queueManager.str() + " at " +
                                                  route_.describe() + " is broken: " + why));
}

void Transport::end(std::exception_ptr cause) {
    failure_ = std::move(cause);
    if (!closing_) {
        events_.connectionFailed(failure_);
    }
    enter(State::Ended);
    for (Conversation* conversation : conversations_) {
        conversation->owner().failed();
    }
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
        isUp() ? tendLinks(held) : reconnect(held);
    }
}

void Transport::tendLinks(Lock& lock) {
    bell_.silence();
    std::erase_if(links_, std::mem_fn(&Link::isClosed));
    const std::vector<std::shared_ptr<Link>> links = links_;
    Deadline now = Clock::now();
    if (now >= sendAt_) {
        sendDeferred();
    }
    Deadline wakeUp = sendAt_;
    std::vector<pollfd> wanted;
    for (const auto& link : links) {
        wanted.push_back(link->tend(now, wakeUp));
    }
    wanted.push_back(bell_.wanted());
    lock.unlock();
    pollUntil(wanted, wakeUp);
    lock.lock();
    now = Clock::now();
    for (std::size_t index = 0; index < links.size(); ++index) {
        links[index]->handle(wanted[index], now);
    }
}

} // namespace orchard::mq
