#include "wire/structures.hpp"

#include <charconv>
#include <chrono>

namespace orchard::wire {
namespace {

void writeDigits(Chars<8>& field, std::int64_t number) {
    for (auto digit = field.raw.rbegin(); digit != field.raw.rend(); ++digit, number /= 10) {
        *digit = static_cast<char>('0' + number % 10);
    }
}

std::optional<unsigned> readDigits(const Chars<8>& field) {
    unsigned number = 0;
    const char* end = field.raw.data() + field.raw.size();
    return std::from_chars(field.raw.data(), end, number).ptr == end ? std::optional(number) : std::nullopt;
}

} // namespace

void Descriptor::setPutTime(std::int64_t epochMillis) {
    using namespace std::chrono;
    const sys_time<milliseconds> moment{milliseconds(epochMillis)};
    const year_month_day date{floor<days>(moment)};
    const hh_mm_ss time{moment - floor<days>(moment)};
    writeDigits(putDate, (int{date.year()} * 100LL + unsigned{date.month()}) * 100 + unsigned{date.day()});
    writeDigits(putTime, ((time.hours().count() * 100 + time.minutes().count()) * 100 + time.seconds().count()) * 100 +
                             time.subseconds().count() / 10);
}

std::optional<std::int64_t> Descriptor::putTimeMillis() const {
    using namespace std::chrono;
    const std::optional<unsigned> date = readDigits(putDate);
    const std::optional<unsigned> time = readDigits(putTime);
    if (!date || !time) {
        return std::nullopt;
    }
    const sys_days midnight{year(static_cast<int>(*date / 10000)) / month(*date / 100 % 100) / day(*date % 100)};
    const auto moment = midnight + hours(*time / 1000000) + minutes(*time / 10000 % 100) + seconds(*time / 100 % 100) +
                        milliseconds(*time % 100 * 10);
    return moment.time_since_epoch().count();
}

} // namespace orchard::wire
