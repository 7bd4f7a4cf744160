#include "multicast/pump.hpp"

#include <net/poll.hpp>

#include <sys/eventfd.h>

namespace orchard::multicast {

Pump::Pump(StartThread start) : bell_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
    if (!bell_) {
        throw net::NetworkError("no file descriptor is left for multicast");
    }
    thread_ = start("orchard-mcast", [this] { run(); });
}

void Pump::add(std::shared_ptr<Task> task) {
    const std::lock_guard lock(mutex_);
    added_.push_back(std::move(task));
    wake();
}

void Pump::wake() {
    eventfd_write(bell_.get(), 1);
}

void Pump::stop() {
    if (thread_.joinable()) {
        std::unique_lock lock(mutex_);
        stopping_ = true;
        wake();
        lock.unlock();
        thread_.join();
    }
}

void Pump::run() {
    std::vector<std::shared_ptr<Task>> tasks;
    // One for each task, and then the bell.
    std::vector<pollfd> wanted{{bell_.get(), POLLIN, 0}};
    for (Time due = never;;) {
        net::pollUntil(wanted, due);
        if (eventfd_t rings = 0; wanted.back().revents != 0) {
            eventfd_read(bell_.get(), &rings);
            const std::lock_guard lock(mutex_);
            if (stopping_) {
                return;
            }
            std::ranges::move(std::exchange(added_, {}), std::back_inserter(tasks));
        }
        due = never;
        for (std::size_t index = 0; index < tasks.size(); ++index) {
            if (const auto next = tasks[index]->serve(index + 1 < wanted.size() && wanted[index].revents != 0)) {
                due = std::min(due, *next);
            } else {
                tasks[index].reset();
            }
        }
        std::erase(tasks, nullptr);
        wanted.clear();
        for (const auto& task : tasks) {
            wanted.push_back({task->descriptor(), POLLIN, 0});
        }
        wanted.push_back({bell_.get(), POLLIN, 0});
    }
}

} // namespace orchard::multicast
