// ICU has IBM's tables, by number. IBM's Java client takes Java's instead, which for some numbers are other ones.
// tests/interop/src/CharsetTest.java compares every character of the two.
#include "ccsids.hpp"

#include "wire/charset.hpp"
#include "wire/options.hpp"

#include <api/text.hpp>

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <utility>

namespace orchard::wire {
namespace {

bool isSingleByte(std::string_view bytes, std::u16string_view /*text*/) {
    return bytes.find_first_of("\x0E\x0F") == std::string_view::npos; // These shift to double bytes and back.
}

/// ICU reads these two bytes of CCSID 942 as it does the yen sign and the overline.
bool lacksBackslashAndTilde(std::string_view bytes, std::u16string_view /*text*/) {
    return bytes.find_first_of("\xFE\xFF") == std::string_view::npos;
}

/// CCSIDs 1381 and 1383 share GB 2312, and have IBM's and the user's own characters in different places.
bool isGb2312(std::string_view bytes, std::u16string_view text) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (const auto lead = static_cast<unsigned char>(bytes[at]); lead >= 0x80) {
            if (lead < 0xA1 || lead > 0xF7) {
                return false;
            }
            ++at;
        }
    }
    return std::ranges::none_of(text, [](char16_t each) { return each >= 0xE000 && each <= 0xF8FF; });
}

/// A CCSID that Java names or reads otherwise than ICU.
struct JavaVariant {
    std::int32_t ccsid;
    std::string_view javaName;
    /// Null if ICU's table of that number serves.
    const char* converter = nullptr;
    std::u16string_view inIcu;
    std::u16string_view inJava;
    decltype(Ccsid::isInRange) isInRange = nullptr;
};

constexpr std::u16string_view lineEnds = u"\x85\n", mu = u"\u03BC", micro = u"\u00B5";
/// Signs of JIS X 0208, for which there are two customary sets of code points.
constexpr std::u16string_view jisSigns = u"\u2014\u2016\u301C\u00A6\u2212",
                              wideSigns = u"\u2015\u2225\uFF5E\uFFE4\uFF0D";

// Where two have one name, the name stands for the first.
// clang-format off
constexpr auto javaVariants = std::to_array<JavaVariant>({
    {1200, "UTF-16"}, {13488, "UTF-16"}, {17584, "UTF-16"}, {367, "US-ASCII"}, {1051, "hp-roman8"},
    {813, "ISO-8859-7", "ISO-8859-7"}, {916, "ISO-8859-8", "ISO-8859-8"}, {921, "x-IBM921"},
    {1250, "windows-1250", "windows-1250"}, {1251, "windows-1251", "windows-1251"},
    {1252, "windows-1252", "windows-1252"}, {1253, "windows-1253", "windows-1253"},
    {1254, "windows-1254", "windows-1254"}, {1255, "windows-1255", "windows-1255"},
    {1256, "windows-1256", "windows-1256"}, {1257, "windows-1257", "windows-1257"},
    {1258, "windows-1258", "windows-1258"}, {5353, "windows-1257", "windows-1257"},
    {437, "IBM437", nullptr, mu, micro}, {860, "IBM860", nullptr, mu, micro}, {861, "IBM861", nullptr, mu, micro},
    {862, "IBM862", nullptr, mu, micro}, {863, "IBM863", nullptr, mu, micro}, {865, "IBM865", nullptr, mu, micro},
    {864, "IBM864", nullptr, u"%\uFE7C\uFEC3\uFEC7", u"\u066A\u0651\uFEC1\uFEC5"},
    {869, "IBM869", nullptr, u"\u0387\u00B4", u"\u00B7\u0384"},
    {874, "x-IBM874"},
    {922, "x-IBM922", nullptr, u"\u00AF", u"\u203E"},
    {1275, "x-MacRoman", "x-MacRoman"}, {1282, "x-MacCentralEurope", "x-MacCentralEurope"},
    {1280, "x-MacGreek", "x-MacGreek", u"\u20AC\u00B7", u"\u00AD\u0387"},
    {1281, "x-MacTurkish", "x-MacTurkish", u"\u03A9", u"\u2126"},
    {1283, "x-MacCyrillic", "x-MacCyrillic", u"\u0490\u20AC\u0491", u"\u00A2\u00A4\u2202"},
    {1285, "x-MacRomania", "x-MacRoman", u"\u20AC\u00C6\u00E6\u00D8\u00F8\uFB01\uFB02\u03A9",
                                         u"\u00A4\u0102\u0103\u015E\u015F\u0162\u0163\u2126"},
    // EBCDIC
    {1047, "IBM1047", nullptr, lineEnds, u"\n\x85"},
    {290, "IBM290", nullptr, lineEnds, lineEnds}, {1097, "x-IBM1097", nullptr, lineEnds, lineEnds},
    {933, "x-IBM933", nullptr, lineEnds, lineEnds}, {1364, "x-IBM1364", nullptr, lineEnds, lineEnds},
    {833, "x-IBM833", "ibm-933", lineEnds, lineEnds, isSingleByte},
    {1026, "IBM1026", nullptr, u"\u20BA", u"\u00AA"},
    {1122, "x-IBM1122", nullptr, u"\u00AF", u"\u203E"},
    {1166, "x-IBM1166", "ibm-1025", u"ЃѓЇїЉљЌќЋћЏџЂђЊњ§", u"ҒғҚқҢңҮүҰұҺһӘәӨө€"},
    {930, "x-IBM930", nullptr, jisSigns.substr(0, 4), wideSigns.substr(0, 4)},
    {939, "x-IBM939", nullptr, jisSigns, wideSigns},
    // East Asian
    {932, "x-IBM942C", nullptr, wideSigns, jisSigns},
    {942, "x-IBM942", nullptr, u"\u2015\u2225\uFF5E\uFFE4\uFF0D\\~\x1A\x1C\x7F",
                               u"\u2014\u2016\u301C\u00A6\u2212\u00A5\u203E\x1A\x1C\x7F", lacksBackslashAndTilde},
    {943, "x-IBM943C", nullptr, u"\u00A5\u203E", u"\\~"},
    {954, "x-IBM33722", "ibm-33722"}, {33722, "x-IBM33722"},
    {2022, "ISO-2022-JP", "ISO-2022-JP", u"\u2015\u2225\uFF5E\uFF0D\uFFE0\uFFE1\uFFE2",
                                         u"\u2014\u2016\u301C\u2212\u00A2\u00A3\u00AC"},
    {970, "x-IBM970", nullptr, u"\uFF5E\u00AD\u2015\u2299\u223C\u00B7", u"\u02DC\u2010\u2014\u25C9\u301C\u30FB"},
    {936, "GBK", "GBK", u"\uE76C\u2295", u"\u20AC\u2641"}, {1386, "GBK", "GBK", u"\uE76C\u2295", u"\u20AC\u2641"},
    {1392, "GB18030"}, {1383, "x-IBM1383"}, {1381, "x-IBM1381", "ibm-1383", {}, {}, isGb2312},
});

/// Other numbers for one table, which the rule in baseOf() does not give.
constexpr auto synonyms = std::to_array<std::pair<std::int32_t, std::int32_t>>({
    {4948, 852}, {4951, 855}, {4952, 856}, {4960, 864}, {5026, 930}, {5035, 939}, {5050, 954},
    {5601, 970}, {8478, 284}, {9030, 838}, {9056, 864}, {9066, 874}, {13218, 930}, {33058, 290}, {61696, 500},
    {61697, 850}, {61698, 850}, {61699, 819}, {61710, 819}, {61711, 500}, {61712, 500},
});

/// Names for which ICU gives no number, or another one.
constexpr auto otherNames = std::to_array<std::pair<std::string_view, std::int32_t>>({{"EUC-JP", 954}, {"UCS-2", 13488}});
// clang-format on

const JavaVariant* javaVariantOf(std::int32_t ccsid) {
    const auto* found = std::ranges::find(javaVariants, ccsid, &JavaVariant::ccsid);
    return found != javaVariants.end() ? found : nullptr;
}

/// These two look only at ICU's list of names. To open an unknown name would search the disk for it.
std::string converterNamed(const std::string& alias) {
    UErrorCode status = U_ZERO_ERROR;
    const char* name = ucnv_getAlias(alias.c_str(), 0, &status);
    return name != nullptr ? name : "";
}

std::string nameIn(const char* standard, const std::string& alias) {
    UErrorCode status = U_ZERO_ERROR;
    const char* name = ucnv_getStandardName(alias.c_str(), standard, &status);
    return name != nullptr ? name : "";
}

/// The list also names tables that ICU is usually built without.
bool isInstalled(const std::string& converter) {
    UErrorCode status = U_ZERO_ERROR;
    return icu::LocalUConverterPointer(ucnv_open(converter.c_str(), &status)).isValid() != 0;
}

std::string ibmName(std::int32_t ccsid) {
    return "ibm-" + std::to_string(ccsid);
}

/// The CCSID whose table serves this one.
std::int32_t baseOf(std::int32_t ccsid) {
    for (const auto& [synonym, base] : synonyms) {
        if (ccsid == synonym) {
            return base;
        }
    }
    // IBM numbers the variants of a code page in steps of 4096, up to the numbers that are for private use.
    constexpr std::int32_t step = 4096, firstPrivate = 57344;
    const bool isKnown = javaVariantOf(ccsid) != nullptr || !converterNamed(ibmName(ccsid)).empty();
    return isKnown || ccsid >= firstPrivate ? ccsid : ccsid % step;
}

std::string javaNameOf(std::int32_t base, const std::string& converter) {
    if (const JavaVariant* variant = javaVariantOf(base)) {
        return std::string(variant->javaName);
    }
    // Java no longer uses names such as cp500. It uses the IANA name, or else x-IBM and the number.
    std::string name = nameIn("JAVA", converter);
    if (name.empty() || api::startsWithIgnoringCase(name, "cp")) {
        name = nameIn("IANA", converter);
    }
    return name.empty() ? "x-IBM" + std::to_string(base) : name;
}

std::optional<std::int64_t> numberOf(std::string_view name) {
    for (const JavaVariant& variant : javaVariants) {
        if (api::equalsIgnoringCase(name, variant.javaName)) {
            return variant.ccsid;
        }
    }
    for (const auto& [other, ccsid] : otherNames) {
        if (api::equalsIgnoringCase(name, other)) {
            return ccsid;
        }
    }
    if (constexpr std::string_view prefix = "x-IBM"; api::startsWithIgnoringCase(name, prefix)) {
        return api::parseInteger(name.substr(prefix.size()));
    }
    const std::string ibm = nameIn("IBM", std::string(name));
    return ibm.starts_with("ibm-") ? api::parseInteger(std::string_view(ibm).substr(4)) : std::nullopt;
}

} // namespace

std::optional<Ccsid> describeCcsid(std::int32_t ccsid) {
    if (ccsid <= 0) {
        return std::nullopt;
    }
    const std::int32_t base = baseOf(ccsid);
    const JavaVariant* variant = javaVariantOf(base);
    const JavaVariant table = variant != nullptr ? *variant : JavaVariant{};
    std::string converter = converterNamed(table.converter != nullptr ? table.converter : ibmName(base));
    if (converter.empty() || !isInstalled(converter)) {
        return std::nullopt;
    }
    return Ccsid{std::move(converter), table.inIcu, table.inJava, table.isInRange};
}

void requireCharset(std::int32_t ccsid) {
    if (ccsid != utf8 && !describeCcsid(ccsid)) {
        throw CharsetError(fmt::format("Text cannot be converted to or from CCSID {}, because ICU has no table for it. "
                                       "Use another, such as 1208 for UTF-8.",
                                       ccsid),
                           Reason::TargetCcsidError);
    }
}

std::string charsetName(std::int32_t ccsid) {
    if (ccsid == utf8) {
        return "UTF-8";
    }
    if (const std::optional<Ccsid> own = describeCcsid(ccsid)) {
        // A message that is sent on is described by this name, so it must lead back to the same table.
        std::string name = javaNameOf(baseOf(ccsid), own->converter);
        const std::optional<Ccsid> named = describeCcsid(findCcsid(name).value_or(0));
        if (named && named->converter == own->converter) {
            return name;
        }
    }
    return std::to_string(ccsid);
}

std::optional<std::int32_t> findCcsid(std::string_view numberOrName) {
    numberOrName = api::trimmed(numberOrName);
    if (numberOrName == "UTF-8") {
        return utf8;
    }
    std::optional<std::int64_t> number = api::parseInteger(numberOrName);
    number = number ? number : numberOf(numberOrName);
    if (!number || !std::in_range<std::int32_t>(*number) || !describeCcsid(static_cast<std::int32_t>(*number))) {
        return std::nullopt;
    }
    return static_cast<std::int32_t>(*number);
}

} // namespace orchard::wire
