#pragma once

#include "core/objects/definition.hpp"
#include "wire/bytes.hpp"

/// One encoding for the network's stored records and control messages. A struct lists its members in `fields(f)`.
namespace orchard::network {

template <class T>
void writeField(wire::Writer& writer, const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        writer.counted(value);
    } else if constexpr (std::is_same_v<T, core::Definition>) {
        writer.counted(value.encode());
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
        writer.int64(value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        writer.int32(static_cast<std::int32_t>(value));
    } else if constexpr (std::ranges::range<T>) {
        writer.int32(static_cast<std::int32_t>(value.size()));
        for (const auto& item : value) {
            writeField(writer, item);
        }
    } else {
        // One list of members serves reading and writing, so it cannot be const.
        const_cast<T&>(value).fields([&writer](const auto&... members) { (writeField(writer, members), ...); });
    }
}

template <class T>
void readField(wire::Reader& reader, T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        value = reader.counted();
    } else if constexpr (std::is_same_v<T, core::Definition>) {
        value = core::Definition::decode(reader.counted());
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
        value = reader.int64();
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        value = static_cast<T>(reader.int32());
    } else if constexpr (std::ranges::range<T>) {
        for (std::int32_t left = reader.int32(); left > 0; --left) {
            readField(reader, value.emplace_back());
        }
    } else {
        value.fields([&reader](auto&... members) { (readField(reader, members), ...); });
    }
}

template <class T>
std::string pack(const T& value) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writeField(writer, value);
    return bytes;
}

/// Throws wire::WireError. Bytes beyond the known members are left for later versions.
template <class T>
T unpack(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    T value{};
    readField(reader, value);
    return value;
}

} // namespace orchard::network
