#pragma once

#include "core/messages/message.hpp"

#include <list>

namespace orchard::server {

/// The bytes of an unfinished call. They are kept like messages' bodies: in the cache, and on disk once that is full.
class Spool {
public:
    explicit Spool(core::MessagePool& messages) : messages_(messages) {}

    std::size_t size() const { return size_; }
    void append(std::string_view bytes);
    /// Moves what is in memory to `out`, in order. If some is left, it asks for that to be read, and returns false.
    /// Throws core::DamagedBody.
    bool moveTo(std::string& out);

private:
    core::MessagePool& messages_;
    std::list<core::MessageRef> pieces_;
    std::size_t size_ = 0;
};

} // namespace orchard::server
