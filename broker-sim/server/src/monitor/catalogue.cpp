#include "monitor/catalogue.hpp"

namespace orchard::server::monitor {

std::int64_t Figure::since(const Figure& earlier) const {
    const std::uint64_t rise = value - std::min(value, earlier.value);
    if (kind != Kind::Ratio) {
        return static_cast<std::int64_t>(kind == Kind::Level ? value : rise);
    }
    const std::uint64_t scale = unit == wire::pcf::Unit::Percent ? 10'000 : 1;
    return per > earlier.per ? static_cast<std::int64_t>(rise * scale / (per - earlier.per)) : 0;
}

std::span<const Class> classes() {
    static const std::array<Class, 4> all{{{"CPU", "Platform central processing units", processorTypes()},
                                           {"DISK", "Platform persistent data stores", diskTypes()},
                                           {"STATMQI", "API usage statistics", callTypes()},
                                           {"STATQ", "API per-queue usage statistics", queueTypes(), true}}};
    return all;
}

} // namespace orchard::server::monitor
