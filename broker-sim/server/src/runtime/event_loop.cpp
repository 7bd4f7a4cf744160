#include "runtime/event_loop.hpp"

#include <api/quiet_thread.hpp>

#include <QEventLoop>
#include <QSocketNotifier>
#include <QTimer>

#include <array>
#include <system_error>
#include <thread>

#include <sys/epoll.h>
#include <sys/eventfd.h>

namespace orchard::server {
namespace {

int checked(int result, const char* what) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category(), what);
    }
    return result;
}

core::Millis monotonicNow() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

void control(int epoll, int operation, int descriptor, void* watcher, std::uint32_t events) {
    epoll_event event{.events = events, .data = {.ptr = watcher}};
    checked(epoll_ctl(epoll, operation, descriptor, &event), "cannot watch a socket");
}

/// Waits for events. While they come in quick succession it first looks for them without sleeping, since waking a
/// sleeping core takes longer than answering a call.
class Waiter {
public:
    explicit Waiter(int epoll) : epoll_(epoll) {}

    std::span<const epoll_event> wait(core::Millis timeout, std::chrono::steady_clock::time_point awakeUntil) {
        constexpr std::chrono::microseconds soon{80};
        const auto start = std::chrono::steady_clock::now();
        const auto isSoon = [end = std::max(start + soon, awakeUntil)] {
            return std::chrono::steady_clock::now() < end;
        };
        std::size_t count = 0;
        while ((cameSoon_ || start < awakeUntil) && timeout > 0 && isSoon() && (count = poll(0)) == 0) {
            std::this_thread::yield();
        }
        count = count > 0 ? count : poll(timeout);
        cameSoon_ = isSoon();
        return std::span(events_).first(count);
    }

private:
    std::size_t poll(core::Millis timeout) {
        const int count =
            epoll_wait(epoll_, events_.data(), static_cast<int>(events_.size()), static_cast<int>(timeout));
        return static_cast<std::size_t>(std::max(count, 0));
    }

    int epoll_;
    bool cameSoon_ = false;
    std::array<epoll_event, 256> events_{};
};

} // namespace

EventLoop::EventLoop()
    : epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot start the event loop")), now_(monotonicNow()) {
    posts_->wakeUp = net::Descriptor(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot start the event loop"));
    control(epoll_.get(), EPOLL_CTL_ADD, posts_->wakeUp.get(), nullptr, EPOLLIN);
}

void EventLoop::watch(int descriptor, Watcher& watcher) {
    control(epoll_.get(), EPOLL_CTL_ADD, descriptor, &watcher, EPOLLIN);
}

void EventLoop::change(int descriptor, Watcher& watcher, bool reading, bool writing) {
    // Hang-ups cannot be masked; while nothing is wanted, one report of them is enough.
    const std::uint32_t events = (reading ? EPOLLIN : 0U) | (writing ? EPOLLOUT : 0U);
    control(epoll_.get(), EPOLL_CTL_MOD, descriptor, &watcher, events != 0 ? events : EPOLLONESHOT);
}

void EventLoop::forget(int descriptor) {
    epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

void EventLoop::Posts::add(std::function<void()> action) {
    if (const auto waiting = actions.lock(); waiting->has_value()) {
        (*waiting)->push_back(std::move(action));
    }
    eventfd_write(wakeUp.get(), 1);
}

void EventLoop::runPosted() {
    eventfd_t count = 0;
    eventfd_read(posts_->wakeUp.get(), &count);
    const Actions actions = std::exchange(**posts_->actions.lock(), {});
    for (const auto& action : actions) {
        action();
    }
}

void EventLoop::runDetached(const char* threadName, std::function<void()> work,
                            const std::function<void(const std::string&)>& then) try {
    api::startQuietThread(threadName, [posts = posts_, work = std::move(work), then] {
        std::string fault;
        try {
            work();
        } catch (const std::exception& error) {
            fault = error.what();
        }
        posts->add(std::bind_front(then, fault));
    }).detach();
} catch (const std::system_error& error) {
    post(std::bind_front(then, std::string(error.what())));
}

bool EventLoop::maySend() try {
    if (checkOutput_ && !whySilent_) {
        checkOutput_();
    }
    return !whySilent_;
} catch (const std::exception&) {
    whySilent_ = std::current_exception();
    return false;
}

void EventLoop::requireMaySend() {
    if (!maySend()) {
        std::rethrow_exception(whySilent_);
    }
}

std::optional<core::Millis> EventLoop::takeTurn(Turn& turn, std::span<const epoll_event> events) {
    requireMaySend();
    now_ = monotonicNow();
    turn.begin();
    for (const epoll_event& event : events) {
        if (auto* watcher = static_cast<Watcher*>(event.data.ptr)) {
            watcher->onReady((event.events & ~EPOLLOUT) != 0, (event.events & EPOLLOUT) != 0);
        } else {
            runPosted();
        }
    }
    alarms_.ringUntil(now_);
    std::optional<core::Millis> sleep = turn.end();
    requireMaySend();
    if (const std::optional<core::Millis> alarm = alarms_.next()) {
        sleep = std::min(*alarm - now_, sleep.value_or(*alarm - now_));
    }
    return sleep;
}

core::Millis EventLoop::takeTurnsWhileBusy(Turn& turn) {
    // The wall clock can be set, so no sleep is long.
    constexpr core::Millis longestSleep = 10'000;
    // Waiting here spares each turn a second system call and Qt's dispatch, and delays Qt's events by this at most.
    constexpr core::Millis longestStay = 100;
    const core::Millis end = monotonicNow() + longestStay;
    Waiter waiter(epoll_.get());
    for (core::Millis wait = 0;;) {
        const std::span<const epoll_event> events = waiter.wait(wait, awakeUntil_);
        const std::optional<core::Millis> wanted = takeTurn(turn, events);
        const core::Millis sleep = std::clamp<core::Millis>(wanted.value_or(longestSleep), 0, longestSleep);
        if (events.empty() || quitting_ || now_ >= end) {
            return sleep;
        }
        wait = std::min(sleep, end - now_);
    }
}

void EventLoop::run(Turn& turn) {
    QEventLoop loop;
    QSocketNotifier notifier(epoll_.get(), QSocketNotifier::Read);
    QTimer timer;
    timer.setSingleShot(true);
    timer.setTimerType(Qt::PreciseTimer);
    core::Millis timerDue = 0;
    std::exception_ptr failure;
    const auto step = [&] {
        try {
            const core::Millis sleep = takeTurnsWhileBusy(turn);
            // Waking early costs one empty turn; setting the timer on every turn would cost more.
            if (!timer.isActive() || now_ + sleep < timerDue) {
                timerDue = now_ + sleep;
                timer.start(static_cast<int>(sleep));
            }
        } catch (...) {
            failure = std::current_exception();
            quitting_ = true;
        }
        if (quitting_) {
            notifier.setEnabled(false);
            timer.stop();
            loop.quit();
        }
    };
    QObject::connect(&notifier, &QSocketNotifier::activated, step);
    QObject::connect(&timer, &QTimer::timeout, step);
    timer.start(0);
    loop.exec();
    // They are destroyed after the lock is released, because a destructor may post.
    const std::optional<Actions> dropped = std::exchange(*posts_->actions.lock(), std::nullopt);
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace orchard::server
