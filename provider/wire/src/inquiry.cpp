#include "wire/inquiry.hpp"

namespace orchard::wire {

void write(Writer& writer, const Inquiry& inquiry) {
    writer.int32(static_cast<std::int32_t>(inquiry.selectors.size()));
    writer.int32(inquiry.numbers);
    writer.int32(inquiry.characters);
    for (const std::int32_t selector : inquiry.selectors) {
        writer.int32(selector);
    }
    // IBM's client allows for one byte more than it asks for.
    writer.expectInReply(sizeof(std::int32_t) * static_cast<std::size_t>(inquiry.numbers) +
                         static_cast<std::size_t>(inquiry.characters) + 1);
}

Attributes::Attributes(Reader& reply) {
    const std::size_t selectorCount = reply.integer<std::uint32_t>(reply.order());
    const std::size_t numberCount = reply.integer<std::uint32_t>(reply.order());
    reply.int32();
    Reader selectors(reply.bytes(sizeof(std::int32_t) * selectorCount), reply.order());
    Reader numbers(reply.bytes(sizeof(std::int32_t) * numberCount), reply.order());
    while (!selectors.rest().empty()) {
        const std::int32_t selector = selectors.int32();
        if (selector < attribute::firstText && !numbers.rest().empty()) {
            numbers_[selector] = numbers.int32();
        } else if (selector >= attribute::firstText && reply.rest().size() >= sizeof(Chars<48>)) {
            // An attribute that the object's type lacks is given as asterisks.
            const auto name = reply.read<Chars<48>>();
            names_[selector] = name.view().starts_with('*') ? "" : name.str();
        }
    }
}

std::int32_t Attributes::number(std::int32_t selector) const {
    const auto found = numbers_.find(selector);
    return found != numbers_.end() ? found->second : 0;
}

std::string Attributes::name(std::int32_t selector) const {
    const auto found = names_.find(selector);
    return found != names_.end() ? found->second : "";
}

} // namespace orchard::wire
