#pragma once

#include <functional>
#include <list>
#include <memory>

namespace orchard::core {

/// Disconnects from a Signal when it is destroyed.
using Connection = std::shared_ptr<void>;

/// Calls the connected functions in the order in which they were connected. It must outlive its connections.
template <class... Args>
class Signal {
public:
    [[nodiscard]] Connection connect(std::function<void(Args...)> slot) {
        const auto place = slots_.insert(slots_.end(), std::move(slot));
        return {nullptr, [this, place](void*) { slots_.erase(place); }};
    }
    bool isConnected() const { return !slots_.empty(); }
    void operator()(Args... args) const {
        for (const auto& slot : slots_) {
            slot(args...);
        }
    }

private:
    std::list<std::function<void(Args...)>> slots_;
};

} // namespace orchard::core
