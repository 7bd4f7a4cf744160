#pragma once

#include <mutex>
#include <utility>

namespace orchard::api {

/// Data that can be reached only while its mutex is held. docs/maintainers/architecture.md has the order of locks.
template <class Data>
class Guarded {
public:
    /// Holds the lock for as long as it lives. A condition variable waits on it as on any unique_lock.
    class Access : public std::unique_lock<std::mutex> {
    public:
        Access(std::mutex& mutex, Data& data) : unique_lock(mutex), data_(&data) {}
        Data* operator->() const { return data_; }
        Data& operator*() const { return *data_; }

    private:
        Data* data_;
    };

    Guarded() = default;
    explicit Guarded(Data data) : data_(std::move(data)) {}

    Access lock() const { return {mutex_, data_}; }

private:
    mutable std::mutex mutex_;
    mutable Data data_{};
};

} // namespace orchard::api
