#include <api/fork.hpp>

#include <atomic>

#include <pthread.h>

namespace orchard::api {
namespace {

/// Changes only in a new child, while that has one thread.
unsigned generation = 0;

struct Abandoned {
    std::shared_ptr<const void> object;
    Abandoned* next = nullptr;
};
/// Kept in a list so that leak checkers see them. It has no lock, because a later fork() could find one held.
std::atomic<Abandoned*> abandoned = nullptr;

unsigned presentGeneration() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
    return generation;
}

} // namespace

HomeProcess::HomeProcess() noexcept : generation_(presentGeneration()) {}

bool HomeProcess::isInherited() const noexcept {
    return generation_ != generation;
}

void abandon(std::shared_ptr<const void> object) {
    auto* entry = new Abandoned{std::move(object)};
    entry->next = abandoned.exchange(entry);
}

} // namespace orchard::api
