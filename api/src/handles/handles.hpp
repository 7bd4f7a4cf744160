#pragma once

#include "handles/browser_core.hpp"
#include "handles/consumer_core.hpp"
#include "handles/producer_core.hpp"

#include <orchard/jms.hpp>

/// The copies of a public object, such as jms::Session, share one of these handles. Only the application holds them,
/// so a handle is destroyed with the last copy. It then closes its core and releases its parent. The library's own
/// threads hold the cores instead.
///
/// In a child made by fork(), inherited cores count as closed, and are never used or destroyed.
namespace orchard::api {

struct ConnectionHandle : HomeProcess {
    explicit ConnectionHandle(std::shared_ptr<ConnectionCore> opened) : core{std::move(opened)} {}
    ConnectionHandle(const ConnectionHandle&) = delete;
    ~ConnectionHandle() { isInherited() ? abandon(core) : core->close(CloseCause::LastCopy); }

    const std::shared_ptr<ConnectionCore> core;
};

struct SessionHandle : HomeProcess {
    SessionHandle(std::shared_ptr<ConnectionHandle> connection, jms::SessionMode mode)
        : parent{std::move(connection)}, core{parent->core->createSession(mode)} {}
    SessionHandle(const SessionHandle&) = delete;
    ~SessionHandle();

    /// Closing the last JMSContext of a connection closes the connection too.
    void close(CloseCause cause);

    const std::shared_ptr<ConnectionHandle> parent;
    const std::shared_ptr<SessionCore> core;

    // Of a JMSContext only.

    /// Sends for all its JMSProducers.
    std::shared_ptr<ProducerCore> contextProducer;
    std::atomic<bool> countsAsContext = false;
    std::atomic<bool> autoStart = true;
};

template <class Core>
struct ChildHandle : HomeProcess {
    ChildHandle(std::shared_ptr<SessionHandle> session, std::shared_ptr<Core> opened)
        : parent{std::move(session)}, core{std::move(opened)} {}
    ChildHandle(const ChildHandle&) = delete;
    ~ChildHandle() { isInherited() ? abandon(core) : core->close(CloseCause::LastCopy); }

    const std::shared_ptr<SessionHandle> parent;
    const std::shared_ptr<Core> core;
};

struct ProducerHandle : ChildHandle<ProducerCore> {
    using ChildHandle::ChildHandle;
};
struct ConsumerHandle : ChildHandle<ConsumerCore> {
    using ChildHandle::ChildHandle;
};
struct BrowserHandle : ChildHandle<BrowserCore> {
    using ChildHandle::ChildHandle;
};

struct ScanHandle : HomeProcess {
    explicit ScanHandle(std::shared_ptr<BrowserHandle> browser)
        : parent{std::move(browser)}, pass{parent->core->beginPass()} {}
    ScanHandle(const ScanHandle&) = delete;
    ~ScanHandle() {
        if (!isInherited()) {
            parent->core->endPass(pass);
        }
    }

    const std::shared_ptr<BrowserHandle> parent;
    const BrowserCore::PassId pass;
};

/// Throws IllegalStateException for a handle that is default-constructed, moved from or inherited.
template <class Handle>
const std::shared_ptr<Handle>& checked(const std::shared_ptr<Handle>& handle) {
    if (!handle) {
        throw jms::IllegalStateException("the handle is empty: it was never given an object, or was moved from");
    }
    requireOwn(*handle);
    return handle;
}

/// Closes through a copy, because closing destroys listeners, and one of those may own the caller's handle.
template <class Handle>
void closeHandle(std::shared_ptr<Handle> handle) {
    if (handle && !handle->isInherited()) {
        handle->core->close(CloseCause::Call);
    }
}

template <class Handle>
bool isClosedHandle(const std::shared_ptr<Handle>& handle) noexcept {
    return !handle || handle->isInherited() || handle->core->isClosed();
}

/// Gives the library access to the private handle of a public object.
struct HandleAccess {
    template <class Public, class Handle>
    static Public wrap(std::shared_ptr<Handle> handle) {
        Public result;
        result.handle_ = std::move(handle);
        return result;
    }

    static const auto& handle(const auto& object) { return checked(object.handle_); }
};

template <class Consumer>
Consumer openConsumer(const jms::SessionBase& session, const jms::Destination& source,
                      jms::SubscriptionOptions options) {
    const auto& parent = HandleAccess::handle(session);
    return HandleAccess::wrap<Consumer>(
        std::make_shared<ConsumerHandle>(parent, ConsumerCore::open(*parent->core, source, std::move(options))));
}

jms::JMSContext openContext(const std::shared_ptr<ConnectionHandle>& connection, jms::SessionMode mode);

} // namespace orchard::api
