#pragma once

#include <api/guarded.hpp>
#include <api/provider.hpp>

#include <atomic>

namespace orchard::api {

/// The closes that wait for one session's callbacks. A callback may be waiting for the broker on any session of any
/// connection, where such a close cannot wake it. So its wait looks here from time to time. Safe from any thread.
class PendingClose {
public:
    /// While it lives, this thread runs that session's callbacks or handler. Scopes nest.
    class Scope {
    public:
        explicit Scope(const PendingClose& close);
        Scope(const Scope&) = delete;
        ~Scope();

    private:
        friend PendingClose;

        const PendingClose& close_;
        const Scope* const outer_;
    };

    /// These two nest.
    void begin();
    void end();

    /// Since when a close has been waiting for the calling thread, or `never`.
    static Deadline awaitsCallerSince();
    /// When a wait of the calling thread must ask that again. It is `never` outside a Scope.
    static Deadline nextLook();

private:
    Guarded<int> closers_;
    std::atomic<Deadline> since_ = never;
};

} // namespace orchard::api
