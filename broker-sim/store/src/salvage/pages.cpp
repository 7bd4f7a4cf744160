#include "pages.hpp"

#include "format.hpp"

#include <fcntl.h>

namespace orchard::store {
namespace {

constexpr PageNumber firstMap = 2;
constexpr PageNumber linkSize = 5;
constexpr PageNumber linksPerMap = pageSize / linkSize;

Link linkAt(std::string_view map, std::size_t offset) {
    return {static_cast<Link::Kind>(map[offset]), numberAt(map, offset + 1)};
}

} // namespace

std::uint32_t numberAt(std::string_view bytes, std::size_t offset, std::size_t size) {
    std::uint32_t number = 0;
    if (offset + size <= bytes.size()) {
        for (const unsigned char byte : bytes.substr(offset, size)) {
            number = number << 8 | byte;
        }
    }
    return number;
}

Pages::Pages(const Folder& folder)
    : database_(folder.database(), O_RDONLY),
      count_(static_cast<PageNumber>((fileSize(folder.database()).value_or(0) + pageSize - 1) / pageSize)) {
    if (fileSize(folder.wal())) {
        inWal_ = readWalPages(folder, wal_.emplace(folder.wal(), O_RDONLY));
        count_ = std::max(count_, inWal_.offsets.empty() ? 0 : inWal_.offsets.rbegin()->first);
        count_ = inWal_.pageCount != 0 ? std::min(count_, inWal_.pageCount) : count_;
    }
}

std::string Pages::read(PageNumber page, std::int64_t offset, std::int64_t size) const {
    std::string bytes(static_cast<std::size_t>(size), '\0');
    const auto into = std::as_writable_bytes(std::span(bytes));
    try {
        if (const auto logged = inWal_.offsets.find(page); logged != inWal_.offsets.end()) {
            wal_->read(logged->second + offset, into);
        } else if (page != 0) {
            database_.read((page - 1) * pageSize + offset, into);
        }
    } catch (const core::StoreError&) {
        // A bad sector is damage like any other.
    }
    return bytes;
}

std::string Pages::read(PageNumber page) const {
    return read(page, 0, pageSize);
}

std::string Pages::read(const Payload& payload) const {
    std::string bytes = read(payload.page, payload.offset, payload.localSize);
    for (PageNumber page = payload.overflow; page != 0 && std::ssize(bytes) < payload.size;) {
        const std::string content = read(page);
        bytes.append(content, sizeof page, static_cast<std::size_t>(payload.size) - bytes.size());
        page = std::ssize(bytes) < payload.size ? nextOverflow(page, numberAt(content, 0)) : 0;
    }
    return bytes;
}

PageNumber Pages::nextOverflow(PageNumber page, PageNumber stated) const {
    if (confirms(stated, {Link::NextOverflow, page})) {
        return stated;
    }
    const auto [mended, isNew] = mendedChains_.try_emplace(page, stated);
    if (isNew) {
        for (const PageNumber next : findLinked({Link::NextOverflow, page})) {
            mended->second = next;
        }
    }
    return mended->second;
}

bool Pages::confirms(PageNumber page, Link link) const {
    const PageNumber place = (page - firstMap) % (linksPerMap + 1);
    if (page <= firstMap || page > count_ || place == 0) {
        return false;
    }
    const Link mapped = linkAt(read(page - place, (place - 1) * linkSize, linkSize), 0);
    return mapped == link || mapped == Link{};
}

std::vector<PageNumber> Pages::findLinked(Link link) const {
    std::vector<PageNumber> found;
    for (std::int64_t first = firstMap; first <= count_; first += linksPerMap + 1) {
        const std::string map = read(static_cast<PageNumber>(first));
        for (std::size_t place = 0; place < linksPerMap; ++place) {
            if (map[place * linkSize] == link.kind && linkAt(map, place * linkSize) == link) {
                found.push_back(static_cast<PageNumber>(first + 1 + static_cast<std::int64_t>(place)));
            }
        }
    }
    return found;
}

} // namespace orchard::store
