#include "wire/xa.hpp"

#include <fmt/core.h>

namespace orchard::wire::xa {

Xid Xid::read(Reader& reader) {
    const std::int32_t format = reader.int32();
    const auto transactionLength = reader.integer<std::uint8_t>(reader.order());
    const auto branchLength = reader.integer<std::uint8_t>(reader.order());
    return {format, std::string(reader.bytes(transactionLength)), std::string(reader.bytes(branchLength))};
}

void Xid::write(Writer& writer) const {
    const std::size_t start = writer.position();
    writer.int32(format);
    writer.integer(static_cast<std::uint8_t>(transaction.size()), writer.order());
    writer.integer(static_cast<std::uint8_t>(branch.size()), writer.order());
    writer.bytes(transaction);
    writer.bytes(branch);
    writer.align(start);
}

bool Xid::isValid() const {
    constexpr std::int32_t nullFormat = -1;
    constexpr std::size_t longestPart = 64;
    return format != nullFormat && !transaction.empty() && transaction.size() <= longestPart &&
           branch.size() <= longestPart;
}

std::string Xid::text() const {
    return fmt::format("{:X}.{}.{}", static_cast<std::uint32_t>(format), toHex(transaction), toHex(branch));
}

} // namespace orchard::wire::xa
