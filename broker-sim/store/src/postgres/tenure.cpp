#include "tenure.hpp"

#include <fmt/core.h>

#include <ctime>

namespace orchard::store::postgres {

using namespace std::chrono_literals;

std::chrono::nanoseconds uptime() {
    timespec now{};
    ::clock_gettime(CLOCK_BOOTTIME, &now);
    return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

Tenure::Tenure(Schema schema, DatabaseOptions options, std::int64_t token)
    : schema_(std::move(schema)), options_(std::move(options)), token_(token) {}

std::chrono::milliseconds Tenure::lease() const {
    return std::clamp(takeoverAfter(), 1ms, 1000ms);
}

std::chrono::milliseconds Tenure::silence() const {
    return std::max(takeoverAfter() / 3, 1000ms);
}

void Tenure::log(const std::string& line) const {
    if (options_.log) {
        options_.log(line);
    }
}

void Tenure::noteRenewal(std::chrono::nanoseconds sentAt) {
    const auto lock = cause_.lock();
    renewedAt_ = sentAt;
    changed_.notify_all();
}

void Tenure::end(std::exception_ptr cause) {
    const auto first = cause_.lock();
    if (!*first) {
        *first = std::move(cause);
    }
    hasEnded_ = true;
    changed_.notify_all();
}

void Tenure::requireUnended() {
    if (!hasEnded_ && uptime() - renewedAt_.load() > takeoverAfter()) {
        end(std::make_exception_ptr(core::OwnershipLost(fmt::format("the lease on {} has not been renewed for {} ms",
                                                                    schema_.description(), takeoverAfter().count()))));
    }
    if (hasEnded_) {
        std::rethrow_exception(*cause_.lock());
    }
}

// A tenth is left for the caller to act in, and for clocks that differ in pace.
bool Tenure::isSure() const {
    return !hasEnded_ && uptime() - renewedAt_.load() < lease() * 9 / 10;
}

void Tenure::requireSure() {
    while (!isSure()) {
        requireUnended();
        auto lock = cause_.lock();
        changed_.wait_for(lock, 20ms, [this] { return hasEnded_ || isSure(); });
    }
}

} // namespace orchard::store::postgres
