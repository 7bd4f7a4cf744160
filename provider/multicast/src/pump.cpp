#include "multicast/pump.hpp"

#include <sys/eventfd.h>

namespace orchard::multicast {

Pump::Pump(StartThread start) : wakeUp_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
    if (!wakeUp_) {
        throw net::NetworkError("no file descriptor is left for multicast");
    }
    thread_ = start("orchard-mcast", [this] { run(); });
}

void Pump::add(std::shared_ptr<Task> task) {
    requests_.lock()->added.push_back(std::move(task));
    wake();
}

void Pump::wake() {
    eventfd_write(wakeUp_.get(), 1);
}

void Pump::stop() {
    if (thread_.joinable()) {
        requests_.lock()->stop = true;
        wake();
        thread_.join();
    }
}

void Pump::run() {
    std::vector<std::shared_ptr<Task>> tasks;
    // One for each task, and then the wake-up event.
    std::vector<pollfd> wanted{{wakeUp_.get(), POLLIN, 0}};
    for (Time due = never;;) {
        net::pollUntil(wanted, due);
        if (eventfd_t count = 0; wanted.back().revents != 0) {
            eventfd_read(wakeUp_.get(), &count);
            const auto requests = requests_.lock();
            if (requests->stop) {
                return;
            }
            std::ranges::move(std::exchange(requests->added, {}), std::back_inserter(tasks));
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
        wanted.push_back({wakeUp_.get(), POLLIN, 0});
    }
}

} // namespace orchard::multicast
