#include "clients/spool.hpp"

#include <malloc.h>

namespace orchard::server {

void Spool::append(std::string_view bytes) {
    constexpr std::size_t longestPiece = 120 << 10;
    size_ += bytes.size();
    for (std::size_t start = 0; start < bytes.size(); start += longestPiece) {
        pieces_.push_back(messages_.add(messages_.compose({}, {}, bytes.substr(start, longestPiece))));
    }
}

bool Spool::moveTo(std::string& out) {
    for (; !pieces_.empty() && messages_.isInMemory(*pieces_.front()); pieces_.pop_front()) {
        out += messages_.content(*pieces_.front()).data();
        size_ -= pieces_.front()->size;
    }
    if (pieces_.empty()) {
        malloc_trim(0); // The whole message cannot use the holes that its pieces have left.
    }
    std::size_t requested = 0;
    for (auto piece = pieces_.begin(); piece != pieces_.end() && requested < messages_.pageIns().limit() / 2; ++piece) {
        if (!messages_.isInMemory(**piece)) {
            messages_.pageIns().request((*piece)->id, (*piece)->size);
        }
        requested += (*piece)->size;
    }
    return pieces_.empty();
}

} // namespace orchard::server
