#pragma once

#include <api/descriptor.hpp>

#include <functional>
#include <memory>

/// A child of fork() inherits its parent's objects without their threads, so their locks may never be released.
namespace orchard::api {

/// The process that made an object.
class HomeProcess {
public:
    HomeProcess() noexcept;

    /// Whether the caller is in a child of that process. It costs no system call.
    bool isInherited() const noexcept;

private:
    unsigned generation_;
};

/// Keeps an inherited object for ever, so that its destructor never runs.
void abandon(std::shared_ptr<const void> object);

/// Owns the descriptor that `open` returns, and keeps its errno. In a child of fork() it is replaced by an unconnected
/// socket, so that the child can neither use the connection nor hold it open.
Descriptor openUninherited(const std::function<int()>& open);

} // namespace orchard::api
