#pragma once

#include <orchard/jms/message.hpp>

namespace orchard::api {
struct BrowserHandle;
struct HandleAccess;
struct ScanHandle;
} // namespace orchard::api

namespace orchard::jms {

/// One pass over a queue, from its head. Copies share their place.
class ORCHARD_API MessageEnumeration {
public:
    bool hasMoreElements() const;
    /// Throws IllegalStateException when there is none.
    Message nextElement() const;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::ScanHandle> handle_;
};

/// Looks at a queue's messages and removes none: `for (const jms::Message& message : browser)`.
/// A shared handle: the last copy closes it, and it keeps its session alive.
class ORCHARD_API QueueBrowser {
public:
    /// Goes forward once, to std::default_sentinel.
    class Iterator {
    public:
        using value_type = Message;
        using difference_type = std::ptrdiff_t;

        explicit Iterator(MessageEnumeration rest) : rest_{std::move(rest)} { ++*this; }

        Message& operator*() const { return *current_; }
        Message* operator->() const { return &*current_; }
        Iterator& operator++() {
            current_ = rest_.hasMoreElements() ? std::optional{rest_.nextElement()} : std::nullopt;
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t) const noexcept { return !current_; }

    private:
        MessageEnumeration rest_;
        mutable std::optional<Message> current_;
    };

    /// Closed from the start.
    QueueBrowser() = default;

    /// Each call starts a new pass. The connection need not be started.
    MessageEnumeration getEnumeration() const;
    Iterator begin() const { return Iterator{getEnumeration()}; }
    std::default_sentinel_t end() const noexcept { return {}; }

    Queue getQueue() const;
    std::optional<std::string> getMessageSelector() const;

    /// Safe from any thread.
    void close() const;
    bool isClosed() const noexcept;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::BrowserHandle> handle_;
};

} // namespace orchard::jms
