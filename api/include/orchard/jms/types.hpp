#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace orchard::jms {

/// When a received message counts as consumed.
enum class SessionMode {
    Transacted = 0,            ///< at commit(), which also releases the session's sends
    AutoAcknowledge = 1,       ///< when receive() or the listener returns
    ClientAcknowledge = 2,     ///< at acknowledge()
    DupsOkAcknowledge = 3,     ///< as AutoAcknowledge, but a failure may repeat several
    IndividualAcknowledge = 4, ///< at that message's own acknowledge(), from any thread and in any order
};

/// Only a persistent message is sure to outlast a restart of the broker.
enum class DeliveryMode { NonPersistent = 1, Persistent = 2 };

/// A point in time. Where JMS has 0 ("not set", "never expires") this is Timestamp{}.
using Timestamp = std::chrono::time_point<std::chrono::system_clock, std::chrono::milliseconds>;

using Bytes = std::vector<std::uint8_t>;

/// Java's Object: null, boolean, byte, short, int, long, float, double, String, char or byte[].
/// The last two can be map and stream values, but not properties.
using Value = std::variant<std::monostate, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double,
                           std::string, char16_t, Bytes>;
using ValueMap = std::map<std::string, Value>;

template <class T>
concept ByteLike = std::same_as<T, char> || std::same_as<T, signed char> || std::same_as<T, unsigned char> ||
                   std::same_as<T, std::byte>;

/// A container or array of bytes.
template <class T>
concept ByteRange =
    requires(T& range) { std::size(range); } && ByteLike<std::remove_cvref_t<decltype(*std::data(std::declval<T&>()))>>;

/// A parameter that takes bytes from any contiguous container, or from a string literal less its final NUL.
class ByteView {
public:
    ByteView() = default;
    ByteView(const void* data, std::size_t size) : bytes_{static_cast<const char*>(data), size} {}
    template <ByteRange Range>
    ByteView(const Range& range) : ByteView{std::data(range), std::size(range)} {
        if constexpr (std::same_as<std::remove_extent_t<Range>, char>) {
            if (bytes_.ends_with('\0')) {
                bytes_.remove_suffix(1);
            }
        }
    }

    std::string_view chars() const noexcept { return bytes_; }

private:
    std::string_view bytes_;
};

/// A parameter that lends any contiguous container of bytes to be filled. The container is not resized.
class ByteBuffer {
public:
    ByteBuffer(void* data, std::size_t size) : data_{static_cast<char*>(data)}, size_{size} {}
    template <ByteRange Range>
        requires(!std::same_as<std::remove_cvref_t<Range>, ByteBuffer>)
    ByteBuffer(Range&& range) : ByteBuffer{std::data(range), std::size(range)} {}

    char* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return size_; }

private:
    char* data_;
    std::size_t size_;
};

/// A parameter for the value of a factory's or destination's property: text, a number or a switch.
class PropertyValue {
public:
    PropertyValue(std::string text) : text_{std::move(text)} {}
    PropertyValue(std::string_view text) : text_{text} {}
    PropertyValue(const char* text) : text_{text != nullptr ? text : ""} {}
    template <std::integral Number>
    PropertyValue(Number number)
        : text_{std::same_as<Number, bool> ? (number ? "true" : "false") : std::to_string(number)} {}

    const std::string& text() const noexcept { return text_; }

private:
    std::string text_;
};

} // namespace orchard::jms
