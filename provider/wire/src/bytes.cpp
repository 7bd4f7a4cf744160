#include "wire/bytes.hpp"

#include <fmt/core.h>

namespace orchard::wire {

bool staysAscii(const Chars<4>& eyeCatcher) {
    const std::string_view name = eyeCatcher.view();
    return name == "ID" || name == "UID" || name == "FCNO" || name == "FOPA" || name.starts_with("SP");
}

void Reader::throwShort(std::size_t wanted) const {
    throw WireError(fmt::format("a structure needs {} bytes where {} are left", wanted, rest_.size()));
}

void Reader::throwUnexpected(const Chars<4>& eyeCatcher, std::string_view found) {
    throw WireError(fmt::format("expected the structure {}, found the bytes {}", eyeCatcher.str(), toHex(found)));
}

void Reader::throwNoVersion(const Chars<4>& eyeCatcher, std::int32_t version) {
    throw WireError(fmt::format("the structure {} has no version {}", eyeCatcher.str(), version));
}

} // namespace orchard::wire
