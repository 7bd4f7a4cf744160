#include "core/local_time.hpp"

#include <array>
#include <ctime>

namespace orchard::core {

std::string localTime(Millis time, const char* format) {
    const std::time_t seconds = time / 1000;
    std::tm parts{};
    localtime_r(&seconds, &parts);
    std::array<char, 16> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

} // namespace orchard::core
