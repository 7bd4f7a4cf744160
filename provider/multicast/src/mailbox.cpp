#include "multicast/mailbox.hpp"

#include <utility>

namespace orchard::multicast {
namespace {

constexpr std::size_t respiteBytes = Mailbox::capacity / 4;
constexpr Duration longestLag = std::chrono::seconds{2};

std::size_t costOf(const Arrival& arrival) {
    return arrival.parcel.capacity() + 2 * sizeof(Mailbox::Item); // A loss may follow each.
}

} // namespace

void Mailbox::add(Item item) {
    items_.push_back(std::move(item));
    if (isEmpty_.exchange(false)) {
        hasNews_ = true;
    }
}

bool Mailbox::put(Arrival arrival) {
    const std::lock_guard lock(mutex_);
    hasRefused_ = bytes_ >= capacity;
    if (!hasRefused_) {
        bytes_ += costOf(arrival);
        add(std::move(arrival));
    }
    return !hasRefused_;
}

void Mailbox::lose(std::uint64_t messages) {
    const std::lock_guard lock(mutex_);
    if (items_.empty() || !std::holds_alternative<Loss>(items_.back())) {
        add(Loss{});
    }
    auto& loss = std::get<Loss>(items_.back());
    (std::exchange(hasRefused_, false) ? loss.forWantOfRoom : loss.onTheWay) += messages;
}

bool Mailbox::wantsRespite(Time now) const {
    const std::lock_guard lock(mutex_);
    if (bytes_ < respiteBytes) {
        return false;
    }
    const Item& oldest = items_[std::holds_alternative<Loss>(items_.front()) ? 1 : 0];
    return now < std::get<Arrival>(oldest).arrivedAt + longestLag;
}

std::optional<Mailbox::Item> Mailbox::take() {
    if (isEmpty_) {
        return std::nullopt;
    }
    const std::lock_guard lock(mutex_);
    if (const auto* arrival = std::get_if<Arrival>(&items_.front())) {
        bytes_ -= costOf(*arrival);
    }
    std::optional<Item> item = std::move(items_.front());
    items_.pop_front();
    isEmpty_ = items_.empty();
    return item;
}

} // namespace orchard::multicast
