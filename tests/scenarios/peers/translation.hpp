#pragma once

#include <wire/segment.hpp>

#include <iconv.h>

#include <map>
#include <sstream>

namespace orchard::test {

/// Changes the byte order and the character code of a segment's body in place. It has its own tables of fields and
/// the system's converter, so that it shares no mistake with the client.
class Translation {
public:
    enum class Code { Unchanged, ToEbcdic, FromEbcdic };

    /// `order` is that of `body` as it is.
    Translation(std::string& body, wire::ByteOrder order, bool swaps, Code code)
        : body_{body}, order_{order}, swaps_{swaps}, code_{code} {}

    static std::string converted(std::string text, Code code) {
        if (code == Code::Unchanged) {
            return text;
        }
        std::string result(text.size(), '\0');
        iconv_t converter = code == Code::ToEbcdic ? iconv_open("IBM500", "LATIN1") : iconv_open("LATIN1", "IBM500");
        char *in = text.data(), *out = result.data();
        std::size_t inLeft = text.size(), outLeft = result.size();
        iconv(converter, &in, &inLeft, &out, &outLeft);
        iconv_close(converter);
        return result;
    }

    void run(wire::SegmentType type) {
        using enum wire::SegmentType;
        if (wire::isCall(type)) {
            fields("b4 i3");
        }
        if (type == InitialData) {
            fields("k4 b4 h2 i3 c20 b2 h1 c48 i1 h1 b22 i2 b4 i3 c60 h10");
        } else if (type == UserId) {
            fields("k4 c88");
        } else if (type == Credentials) {
            fields("k4 i5 c" + std::to_string(word(8) + word(12)));
        } else if (type == Connect || type == replyTo(Connect)) {
            fields("c76 i1 b32 i2 k4 i2");
        } else if (type == replyTo(Inquire) && at_ < body_.size()) {
            fields("i" + std::to_string(3 + word(at_) + word(at_ + 4)) + " c" + std::to_string(word(at_ + 8)));
        } else if (type == AsyncMessage) {
            const std::size_t name = static_cast<unsigned char>(body_.at(54));
            fields("i5 h2 i3 b16 h1 b1 c" + std::to_string(name) + " b" + std::to_string((4 - (55 + name) % 4) % 4));
            structure();
        } else if (type != RequestMessages) {
            while (at_ + 4 <= body_.size() && structure()) {
            }
        }
    }

private:
    struct Structure {
        /// By version.
        std::vector<std::size_t> sizes;
        std::string fields;
        /// Where it has the MQCHARVs of the strings that follow it.
        std::vector<std::size_t> strings = {};
    };

    std::size_t word(std::size_t at) const {
        return wire::Reader{std::string_view{body_}.substr(at), order_}.integer<std::uint32_t>(order_);
    }

    /// Words (i), half words (h), bytes (b), characters (c), and eye-catchers that a client leaves in ASCII (k).
    void fields(const std::string& list, std::size_t end = std::string::npos) {
        std::istringstream in{list};
        char kind = 0;
        for (std::size_t count = 0; in >> kind >> count;) {
            const std::size_t width = kind == 'i' ? 4 : kind == 'h' ? 2 : count;
            for (const std::size_t stop = at_ + (kind == 'i' || kind == 'h' ? count * width : count);
                 at_ < stop && at_ + width <= std::min(end, body_.size()); at_ += width) {
                if (kind == 'c' || (kind == 'k' && code_ == Code::ToEbcdic)) {
                    body_.replace(at_, width, converted(body_.substr(at_, width), code_));
                } else if (swaps_ && (kind == 'i' || kind == 'h')) {
                    std::reverse(body_.data() + at_, body_.data() + at_ + width);
                }
            }
        }
    }

    /// Translates the structure that comes next, or else one word. False when only data is left.
    bool structure() {
        static const std::map<std::string, Structure> known{
            {"OD  ", {{168, 200, 336, 400}, "c4 i2 c156 i8 b40 c96 i16", {336, 356, 376}}},
            {"MD  ", {{324, 364}, "c4 i7 c8 i2 b48 i1 c108 b32 c32 i1 c48 b24 i4"}},
            {"PMO ", {{128, 152, 176}, "c4 i7 c96 i12"}},
            {"GMO ", {{72, 80, 100, 112}, "c4 i5 c48 i1 c4 b16 i4"}},
            {"SD  ", {{312}, "c4 i2 c60 b40 i16 b24 i1 b32 c32 i11", {116, 136, 156, 268, 292}}},
            {"STAT", {{224, 272}, "c4 i7 c192 i12"}},
            {"LPOO", {{32, 80, 88}, "c4 i7 c48 i2"}},
            {"LSD ", {{196}, "c4 i14 c96 i10"}},
            {"FOPA", {{28, 84}, "k4 i6 c48 i2"}}};
        const std::string raw = body_.substr(at_, 4);
        if (raw.starts_with("SP")) {
            fields(raw == "SPRO" ? "k4 i4 b24" : "k4 i2");
            return raw != "SPPI";
        }
        const std::string name = code_ == Code::FromEbcdic && raw != "FOPA" ? converted(raw, code_) : raw;
        const auto found = known.find(name);
        if (found == known.end()) {
            fields("i1");
            return true;
        }
        const std::size_t start = at_;
        const std::size_t size = found->second.sizes.at(word(start + 4) - 1);
        std::size_t end = size;
        for (const std::size_t place : found->second.strings) {
            if (place < size && word(start + place + 12) > 0) {
                end = std::max(end, (word(start + place + 4) + word(start + place + 12) + 3) / 4 * 4);
            }
        }
        fields(found->second.fields, start + size);
        at_ = start + end;
        if ((name == "PMO " || name == "GMO ") && !body_.substr(at_, 4).starts_with("SP")) {
            fields("i1");
            return false;
        }
        return true;
    }

    std::string& body_;
    const wire::ByteOrder order_;
    const bool swaps_;
    const Code code_;
    std::size_t at_ = 0;
};

} // namespace orchard::test
