#pragma once

#include "wire/ebcdic.hpp"

#include <api/text.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace orchard::wire {

/// Bytes that break the protocol.
class WireError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

enum class ByteOrder : std::uint8_t { Big = 1, Little = 2 };
constexpr ByteOrder nativeOrder = std::endian::native == std::endian::big ? ByteOrder::Big : ByteOrder::Little;

/// The order of integers under an MQ encoding word.
constexpr ByteOrder orderOfEncoding(std::int32_t encoding) {
    return (encoding & 0xF) == 2 ? ByteOrder::Little : ByteOrder::Big;
}

template <std::integral T>
constexpr T swapped(T value) {
    return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)) >> (64 - 8 * sizeof(T)));
}

/// A blank-padded character field. Longer text is cut.
template <std::size_t N>
struct Chars {
    std::array<char, N> raw{};

    constexpr Chars() { raw.fill(' '); }
    constexpr Chars(std::string_view text) : Chars() { text.copy(raw.data(), N); }
    constexpr Chars(const char* text) : Chars(std::string_view(text)) {}
    Chars(const std::string& text) : Chars(std::string_view(text)) {}

    /// Without padding, which some peers write as zeros.
    std::string_view view() const {
        std::string_view text(raw.data(), N);
        text = text.substr(0, text.find('\0'));
        return text.substr(0, text.find_last_not_of(' ') + 1);
    }
    std::string str() const { return std::string(view()); }
    bool operator==(const Chars& other) const { return std::memcmp(raw.data(), other.raw.data(), N) == 0; }
    void integers(auto) {}
};

/// A zero-padded byte field.
template <std::size_t N>
struct Octets {
    std::array<char, N> raw{};

    static constexpr Octets from(std::string_view bytes) {
        Octets result;
        bytes.copy(result.raw.data(), N);
        return result;
    }
    std::string_view view() const { return {raw.data(), N}; }
    bool isZero() const { return *this == Octets{}; }
    /// Compiles to a few instructions, where the default calls memcmp().
    bool operator==(const Octets& other) const { return std::memcmp(raw.data(), other.raw.data(), N) == 0; }
};

/// A message, correlation, group, subscription or connection id.
using Id = Octets<24>;

using api::fromHex, api::isValidUtf8, api::toHex;

/// A struct laid out exactly as on the wire. `integers(f)` hands f the fields that follow the byte order.
template <class T>
concept Layout = std::has_unique_object_representations_v<T> && requires(T t) { t.integers([](auto&...) {}); };

/// A Layout that starts with an eye-catcher `id` and a `version`, and has the size `sizes[version - 1]`.
template <class T>
concept Versioned = Layout<T> && requires { T::sizes; };

template <Layout T>
void swapIntegers(T& value) {
    value.integers([](auto&... field) { ((field = swapped(field)), ...); });
}

/// Finds the Chars of a Layout by initialising each member from this, so that no list of them can be incomplete.
struct CharsMarker {
    static constexpr char mark = 1;

    template <class Field>
    constexpr operator Field() const {
        if constexpr (requires(Field field) { field.str(); }) {
            Field field;
            field.raw.fill(mark);
            return field;
        } else if constexpr (Layout<Field>) {
            return initialise<Field>();
        } else {
            return {};
        }
    }

    template <class T>
    static constexpr T initialise(auto... members) {
        if constexpr (requires { T{members..., CharsMarker{}}; }) {
            return initialise<T>(members..., CharsMarker{});
        } else {
            return T{members...};
        }
    }
};

/// Hands `convert` each run of characters in the first `size` bytes of a Layout.
template <Layout T>
void forCharacters(T& value, std::size_t size, auto convert) {
    static constexpr auto marks = std::bit_cast<std::array<char, sizeof(T)>>(CharsMarker{}.operator T());
    for (auto first = marks.begin(), end = first + size; (first = std::find(first, end, CharsMarker::mark)) != end;) {
        const auto last = std::find(first, end, 0);
        convert(std::span(reinterpret_cast<char*>(&value) + (first - marks.begin()), std::size_t(last - first)));
        first = last;
    }
}

/// IBM's client writes the eye-catchers of the protocol's own structures in ASCII, whatever the CCSID.
bool staysAscii(const Chars<4>& eyeCatcher);

template <Layout T>
std::size_t wireSize(const T& value) {
    if constexpr (Versioned<T>) {
        return T::sizes.at(static_cast<std::size_t>(value.version) - 1);
    } else {
        return sizeof(T);
    }
}

/// Reads from bytes that it does not own. Reading past their end throws WireError.
/// With `ebcdic`, here and in Writer, the Chars of a Layout are converted as its integers are.
class Reader {
public:
    Reader(std::string_view bytes, ByteOrder order, const Ebcdic* ebcdic = nullptr)
        : rest_(bytes), order_(order), ebcdic_(ebcdic) {}

    ByteOrder order() const { return order_; }
    const Ebcdic* ebcdic() const { return ebcdic_; }
    std::string_view rest() const { return rest_; }

    std::string_view bytes(std::size_t count) {
        if (count > rest_.size()) {
            throwShort(count);
        }
        const std::string_view taken(rest_.data(), count);
        rest_.remove_prefix(count);
        return taken;
    }

    template <std::integral T>
    T integer(ByteOrder order) {
        T value;
        std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
        return order == nativeOrder ? value : swapped(value);
    }
    std::int32_t int32() { return integer<std::int32_t>(order_); }
    std::int64_t int64() { return integer<std::int64_t>(order_); }

    /// A length word and that many bytes.
    std::string_view counted() { return bytes(integer<std::uint32_t>(order_)); }

    /// Fields beyond `size` keep their defaults.
    template <Layout T>
    T prefixOf(std::size_t size) {
        const std::string_view source = bytes(std::min(size, sizeof(T)));
        T value = defaults<T>;
        if (source.size() == sizeof(T)) { // With a constant size, the compiler drops the copy above.
            std::memcpy(static_cast<void*>(&value), source.data(), sizeof(T));
        } else {
            if (order_ != nativeOrder) {
                swapIntegers(value);
            }
            source.copy(reinterpret_cast<char*>(&value), source.size());
        }
        if (order_ != nativeOrder) {
            swapIntegers(value);
        }
        if (ebcdic_ != nullptr) [[unlikely]] {
            decode(value, source.size());
        }
        return value;
    }

    template <Layout T>
    T read() {
        if constexpr (Versioned<T>) {
            return prefixOf<T>(T::sizes[peekVersion(defaults<T>.id, T::sizes.size()) - 1]);
        } else {
            return prefixOf<T>(sizeof(T));
        }
    }

private:
    template <Layout T>
    static constexpr T defaults{};

    template <Layout T>
    [[gnu::noinline]] void decode(T& value, std::size_t size) const {
        const T raw = value;
        forCharacters(value, size, [this](std::span<char> text) { ebcdic_->decode(text); });
        if constexpr (requires { value.id.str(); }) {
            value.id.raw = eyeCatcherOf({raw.id.raw.data(), raw.id.raw.size()});
        }
    }

    std::size_t peekVersion(const Chars<4>& eyeCatcher, std::size_t highest) const {
        Reader ahead = *this;
        const std::string_view found = ahead.bytes(4);
        if (std::memcmp(found.data(), eyeCatcher.raw.data(), 4) != 0 &&
            (ebcdic_ == nullptr || eyeCatcherOf(found) != eyeCatcher.raw)) {
            throwUnexpected(eyeCatcher, found);
        }
        const std::int32_t version = ahead.int32();
        if (version < 1 || static_cast<std::size_t>(version) > highest) {
            throwNoVersion(eyeCatcher, version);
        }
        return static_cast<std::size_t>(version);
    }

    [[noreturn]] void throwShort(std::size_t wanted) const;
    [[noreturn]] static void throwUnexpected(const Chars<4>& eyeCatcher, std::string_view found);
    [[noreturn]] static void throwNoVersion(const Chars<4>& eyeCatcher, std::int32_t version);

    std::string_view rest_;
    ByteOrder order_;
    const Ebcdic* ebcdic_;
};

/// Appends to a string that it does not own.
class Writer {
public:
    Writer(std::string& out, ByteOrder order, const Ebcdic* ebcdic = nullptr)
        : out_(out), order_(order), ebcdic_(ebcdic) {}

    ByteOrder order() const { return order_; }
    std::size_t position() const { return out_.size(); }
    /// For encoders that append by themselves.
    std::string& buffer() { return out_; }

    /// Says that the reply to this call may be so much longer than the call, which IBM's client announces.
    void expectInReply(std::size_t count) { replyGrowth_ += count; }
    std::size_t replyGrowth() const { return replyGrowth_; }

    void bytes(std::string_view data) { out_.append(data); }
    void fill(std::size_t count, char with = '\0') { out_.append(count, with); }
    /// Pads what was written since `start` to a multiple of four.
    void align(std::size_t start, char with = '\0') { fill((4 - (position() - start) % 4) % 4, with); }

    template <std::integral T>
    void integer(T value, ByteOrder order) {
        value = order == nativeOrder ? value : swapped(value);
        out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void int32(std::int32_t value) { integer(value, order_); }
    void int64(std::int64_t value) { integer(value, order_); }

    void counted(std::string_view data) {
        int32(static_cast<std::int32_t>(data.size()));
        bytes(data);
    }

    /// Overwrites a word that was written earlier.
    void patch(std::size_t at, std::size_t value, ByteOrder order) {
        auto word = static_cast<std::uint32_t>(value);
        word = order == nativeOrder ? word : swapped(word);
        std::memcpy(out_.data() + at, &word, sizeof word);
    }

    template <Layout T>
    void write(const T& value) {
        const std::size_t size = wireSize(value);
        if (ebcdic_ != nullptr) [[unlikely]] {
            append(encoded(value), size);
        } else {
            append(value, size);
        }
    }

private:
    template <Layout T>
    [[gnu::noinline]] T encoded(const T& plain) const {
        T value = plain;
        forCharacters(value, sizeof value, [this](std::span<char> text) { ebcdic_->encode(text); });
        if constexpr (requires { value.id.str(); }) {
            value.id = staysAscii(plain.id) ? plain.id : value.id;
        }
        return value;
    }

    template <Layout T>
    void append(const T& value, std::size_t size) {
        if (order_ == nativeOrder) {
            out_.append(reinterpret_cast<const char*>(&value), size);
            return;
        }
        T copy = value;
        swapIntegers(copy);
        out_.append(reinterpret_cast<const char*>(&copy), size);
    }

    std::string& out_;
    ByteOrder order_;
    const Ebcdic* ebcdic_;
    std::size_t replyGrowth_ = 0;
};

} // namespace orchard::wire
