#include "multicast/mailbox.hpp"

#include <utility>

namespace orchard::multicast {
namespace {

constexpr std::size_t backPressureBytes = Mailbox::capacity / 4;
constexpr Duration longestLag = std::chrono::seconds{2};

std::size_t costOf(const Arrival& arrival) {
    return arrival.batch.capacity() + 2 * sizeof(Mailbox::Item); // A loss may follow each.
}

} // namespace

void Mailbox::add(Contents& contents, Item item) {
    contents.items.push_back(std::move(item));
    if (isEmpty_.exchange(false)) {
        hasNews_ = true;
    }
}

bool Mailbox::put(Arrival arrival) {
    const auto contents = contents_.lock();
    contents->hasRefused = contents->bytes >= capacity;
    if (!contents->hasRefused) {
        contents->bytes += costOf(arrival);
        add(*contents, std::move(arrival));
    }
    return !contents->hasRefused;
}

void Mailbox::lose(std::uint64_t messages) {
    const auto contents = contents_.lock();
    if (contents->items.empty() || !std::holds_alternative<Loss>(contents->items.back())) {
        add(*contents, Loss{});
    }
    auto& loss = std::get<Loss>(contents->items.back());
    (std::exchange(contents->hasRefused, false) ? loss.overflowed : loss.inTransit) += messages;
}

bool Mailbox::wantsBackPressure(Time now) const {
    const auto contents = contents_.lock();
    if (contents->bytes < backPressureBytes) {
        return false;
    }
    const Item& oldest = contents->items[std::holds_alternative<Loss>(contents->items.front()) ? 1 : 0];
    return now < std::get<Arrival>(oldest).arrivedAt + longestLag;
}

std::optional<Mailbox::Item> Mailbox::take() {
    if (isEmpty_) {
        return std::nullopt;
    }
    const auto contents = contents_.lock();
    if (const auto* arrival = std::get_if<Arrival>(&contents->items.front())) {
        contents->bytes -= costOf(*arrival);
    }
    std::optional<Item> item = std::move(contents->items.front());
    contents->items.pop_front();
    isEmpty_ = contents->items.empty();
    return item;
}

} // namespace orchard::multicast
