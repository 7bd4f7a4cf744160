#include "core/definition.hpp"

#include "wire/bytes.hpp"

#include <charconv>

namespace orchard::core {

std::string_view Definition::text(std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found != attributes.end() ? found->second : builtInDefault(kind, attribute);
}

std::int64_t Definition::number(std::string_view attribute, std::int64_t otherwise) const {
    const std::string_view digits = text(attribute);
    std::from_chars(digits.data(), digits.data() + digits.size(), otherwise);
    return otherwise;
}

void Definition::set(std::string_view attribute, std::string_view value) {
    attributes.insert_or_assign(std::string(attribute), std::string(value));
}

std::string Definition::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.int32(static_cast<std::int32_t>(kind));
    writer.counted(name);
    for (const auto& [attribute, value] : attributes) {
        writer.counted(attribute);
        writer.counted(value);
    }
    return bytes;
}

Definition Definition::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    Definition definition{static_cast<ObjectKind>(reader.int32()), std::string(reader.counted()), {}};
    while (!reader.rest().empty()) {
        const std::string_view attribute = reader.counted();
        definition.set(attribute, reader.counted());
    }
    return definition;
}

bool isValidObjectName(std::string_view name) {
    constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789./_%";
    return !name.empty() && name.size() <= 48 && name.find_first_not_of(allowed) == std::string_view::npos;
}

} // namespace orchard::core
