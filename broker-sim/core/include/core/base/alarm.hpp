#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

namespace orchard::core {

/// Milliseconds, on whichever clock the owner of the alarms uses.
using Millis = std::int64_t;

class Alarm;

/// Alarms in order of time. It has no clock: its owner says what time it is.
class Alarms {
public:
    std::optional<Millis> next() const;
    void ringUntil(Millis now);

private:
    friend class Alarm;
    std::multimap<Millis, Alarm*> pending_;
};

/// Rings once each time it is set. Its action may destroy it.
class Alarm {
public:
    Alarm(Alarms& alarms, std::function<void()> action) : alarms_(alarms), action_(std::move(action)) {}
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm() { cancel(); }

    void set(Millis time);
    /// Leaves an earlier setting alone.
    void setNoLaterThan(Millis time);
    void cancel();

private:
    friend class Alarms;
    Alarms& alarms_;
    std::function<void()> action_;
    std::optional<std::multimap<Millis, Alarm*>::iterator> place_;
};

} // namespace orchard::core
