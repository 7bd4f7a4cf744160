#include "core/base/alarm.hpp"

namespace orchard::core {

std::optional<Millis> Alarms::next() const {
    return pending_.empty() ? std::nullopt : std::optional(pending_.begin()->first);
}

void Alarms::ringUntil(Millis now) {
    while (!pending_.empty() && pending_.begin()->first <= now) {
        Alarm& alarm = *pending_.begin()->second;
        alarm.cancel();
        const std::function<void()> action = alarm.action_;
        action();
    }
}

void Alarm::set(Millis time) {
    cancel();
    place_ = alarms_.pending_.emplace(time, this);
}

void Alarm::setNoLaterThan(Millis time) {
    if (!place_ || time < (*place_)->first) {
        set(time);
    }
}

void Alarm::cancel() {
    if (place_) {
        alarms_.pending_.erase(*place_);
        place_.reset();
    }
}

} // namespace orchard::core
