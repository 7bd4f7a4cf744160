#include <store/postgres.hpp>

#include "candidate.hpp"

#include <random>
#include <thread>

namespace orchard::store {
namespace {

struct Stopped {};

std::int64_t newToken() {
    std::random_device random;
    return std::uniform_int_distribution<std::int64_t>(1)(random);
}

} // namespace

struct Standby::Memory {
    postgres::Schema schema;
    DatabaseOptions options;
    postgres::Milestone seen;
    std::shared_ptr<postgres::Tenure> latest;
};

Standby::Standby(DatabaseOptions options) {
    postgres::Schema schema({options.url, postgres::Address::Use::Writing}, options.queueManager);
    memory_ = std::make_unique<Memory>(Memory{std::move(schema), std::move(options)});
}

Standby::~Standby() = default;

std::unique_ptr<core::Store> Standby::takeOver(std::stop_token stop,
                                               const std::function<void(const Waiting&)>& onWaiting) try {
    constexpr std::chrono::milliseconds betweenLooks{100};
    auto& [schema, options, seen, latest] = *memory_;
    if (latest && latest->confirmed() > seen.commit) {
        seen = {latest->token(), latest->confirmed()};
    }
    const auto tenure = std::make_shared<postgres::Tenure>(schema, options, newToken());
    postgres::Candidate candidate(tenure, seen, latest && latest->hasEnded() ? latest->token() : 0, [&stop] {
        if (stop.stop_requested()) {
            throw Stopped();
        }
    });
    for (std::string told; !stop.stop_requested(); std::this_thread::sleep_for(betweenLooks)) {
        auto outcome = candidate.attempt();
        if (auto* store = std::get_if<std::unique_ptr<core::Store>>(&outcome)) {
            latest = tenure;
            return std::move(*store);
        }
        if (const auto& now = std::get<Waiting>(outcome); std::exchange(told, now.why) != now.why && onWaiting) {
            onWaiting(now);
        }
    }
    return nullptr;
} catch (const Stopped&) {
    return nullptr;
}

} // namespace orchard::store
