#include "core/base/clock.hpp"

#include "wire/bytes.hpp"

#include <array>
#include <ctime>

namespace orchard::core {

std::string Clock::encode() const {
    std::string value;
    wire::Writer writer(value, wire::ByteOrder::Little);
    writer.int64(now);
    writer.int64(wallLead);
    return value;
}

void Clock::restore(std::string_view saved) {
    wire::Reader reader(saved, wire::ByteOrder::Little);
    const Millis savedAt = reader.int64();
    const Millis savedLead = reader.int64();
    const Millis wall = wallNow();
    // Only the wall clock knows how long the queue manager was down. A negative span means that it was set back.
    now = std::max(wall - savedLead, savedAt);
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
