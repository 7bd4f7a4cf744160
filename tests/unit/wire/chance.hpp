#pragma once

#include <wire/bytes.hpp>

#include <random>

/// Random input from a fixed seed, so that a failure comes again.
class Chance {
public:
    explicit Chance(std::uint64_t seed) : engine_{seed} {}

    std::size_t below(std::size_t limit) { return engine_() % limit; }
    template <class T>
    T bits() {
        const std::uint64_t word = engine_();
        T value;
        std::memcpy(&value, &word, sizeof value);
        return value;
    }
    orchard::wire::ByteOrder order() { return static_cast<orchard::wire::ByteOrder>(1 + below(2)); }

    /// With few `kinds` of byte, they compress.
    std::string bytes(std::size_t count, std::size_t kinds = 256) {
        std::string result(count, '\0');
        std::ranges::generate(result, [&] { return static_cast<char>(below(kinds)); });
        return result;
    }

    /// UTF-8 that is rich in what markup must escape.
    std::string text() {
        static constexpr auto pieces = std::to_array<std::string_view>(
            {"<", ">",     "&",     "\"",     "'",       " ", "\t", "\r\n",   "/",          "=",
             ";", "&amp;", "&#65;", "</usr>", "dt='i4'", "a", "7",  "\u00E9", "\U0001F34E", {"\0", 1}});
        std::string result;
        for (std::size_t left = below(8); left > 0; --left) {
            result += pieces[below(pieces.size())];
        }
        return result;
    }

    /// Cuts the bytes short, changes one, or plants an extreme length word.
    std::string damage(std::string bytes) {
        static constexpr std::array<std::uint32_t, 7> extremes{0, 1, 35, 0x10001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
        const std::size_t at = below(bytes.size());
        const std::size_t how = below(4);
        if (how == 0) {
            bytes.resize(at);
        } else if (how == 1 || bytes.size() < 4) {
            bytes[at] = below(2) == 0 ? bits<char>() : "<>/'\"&="[below(7)];
        } else {
            orchard::wire::Writer(bytes, order())
                .patch(below(bytes.size() / 4) * 4, extremes[below(extremes.size())], order());
        }
        return bytes;
    }

private:
    std::mt19937_64 engine_;
};

/// False if the action throws WireError. Any other exception is let through, and fails the test.
template <class Action>
bool isAccepted(Action action) {
    try {
        action();
        return true;
    } catch (const orchard::wire::WireError&) {
        return false;
    }
}
