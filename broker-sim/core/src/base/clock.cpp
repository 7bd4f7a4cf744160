#include "core/base/clock.hpp"

#include "wire/bytes.hpp"

#include <array>
#include <ctime>

namespace orchard::core {

std::string Clock::encode(std::optional<Millis> shared) const {
    std::string value;
    wire::Writer writer(value, wire::ByteOrder::Little);
    writer.int64(now);
    writer.int64(wallLead);
    if (shared) {
        writer.int64(*shared);
    }
    return value;
}

void Clock::restore(std::string_view saved, std::optional<Millis> shared) {
    wire::Reader reader(saved, wire::ByteOrder::Little);
    const Millis savedAt = reader.int64();
    const Millis savedLead = reader.int64();
    const Millis wall = wallNow();
    // Only a wall clock knows how long the queue manager was down, and this machine's may differ from the last one's.
    const Millis downtime = shared && !reader.rest().empty() ? *shared - reader.int64() : wall - savedLead - savedAt;
    now = savedAt + std::max<Millis>(downtime, 0); // A negative span means that the clock was set back.
    wallLead = wall - now;
}

std::string localTime(Millis time, const char* format) {
    const std::time_t seconds = time / 1000;
    std::tm parts{};
    localtime_r(&seconds, &parts);
    std::array<char, 16> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

} // namespace orchard::core
