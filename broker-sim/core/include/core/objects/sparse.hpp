#pragma once

#include <memory>
#include <optional>

namespace orchard::core {

/// A value that few of its owners have. While it is absent it takes only a pointer, and reads as the default.
template <class Value>
class Sparse {
public:
    Sparse() = default;
    Sparse(Value value) : value_(std::make_unique<Value>(std::move(value))) {}
    Sparse(const Sparse& other) : value_(other ? std::make_unique<Value>(*other) : nullptr) {}
    Sparse(Sparse&&) noexcept = default;
    Sparse& operator=(Sparse other) noexcept {
        value_.swap(other.value_);
        return *this;
    }

    explicit operator bool() const { return value_ != nullptr; }
    const Value& operator*() const { return value_ ? *value_ : none(); }
    const Value* operator->() const { return &**this; }
    Value value_or(const Value& otherwise) const { return value_ ? *value_ : otherwise; }
    operator std::optional<Value>() const { return value_ ? std::optional<Value>(*value_) : std::nullopt; }
    friend bool operator==(const Sparse& one, const Sparse& other) { return *one == *other; }

    /// Makes it if need be.
    Value& edit() { return *(value_ ? value_ : value_ = std::make_unique<Value>()); }
    void reset() { value_.reset(); }
    void resetIfDefault() {
        if (value_ && *value_ == none()) {
            reset();
        }
    }

private:
    static const Value& none() {
        // Never destroyed: an embedded queue manager may still run while the program exits.
        static const Value* const value = new Value();
        return *value;
    }

    std::unique_ptr<Value> value_;
};

} // namespace orchard::core
