#include "chance.hpp"

#include <wire/folder.hpp>
#include <wire/rfh2.hpp>

#include <QTest>

#include <cmath>

using namespace orchard::wire;

namespace {

template <class Number>
Number anyButNan(Chance& chance) {
    const auto number = chance.bits<Number>();
    return std::isnan(number) ? -std::numeric_limits<Number>::infinity() : number;
}

FolderValue anyValue(Chance& chance) {
    const std::array<FolderValue, std::variant_size_v<FolderValue>> values{std::monostate{},
                                                                           chance.below(2) == 0,
                                                                           chance.bits<std::int8_t>(),
                                                                           chance.bits<std::int16_t>(),
                                                                           chance.bits<std::int32_t>(),
                                                                           chance.bits<std::int64_t>(),
                                                                           anyButNan<float>(chance),
                                                                           anyButNan<double>(chance),
                                                                           chance.bits<char16_t>(),
                                                                           chance.text(),
                                                                           Binary{chance.bytes(chance.below(9))}};
    return values[chance.below(values.size())];
}

std::vector<FolderValue> valuesOf(std::string_view folder) {
    std::vector<FolderValue> values;
    FolderReader reader(folder);
    while (const std::optional<Element> element = reader.next()) {
        values.push_back(element->value());
    }
    return values;
}

FolderValue rewritten(const FolderValue& value) {
    std::string folder = "<usr>";
    appendValue(folder, "v", value);
    return valuesOf(folder + "</usr>").at(0);
}

/// A message with an RFH2, perhaps behind a dead-letter header.
struct Sample {
    explicit Sample(Chance& chance) : body{chance.bytes(chance.below(20))}, isDead{chance.below(2) == 0} {
        const auto encodingOf = [](ByteOrder order) {
            return order == ByteOrder::Big ? bigEndianEncoding : littleEndianEncoding;
        };
        const ByteOrder outer = chance.order(), inner = isDead ? chance.order() : outer;
        descriptor.encoding = encodingOf(outer);
        descriptor.format = isDead ? format::deadLetter : format::rfh2;
        if (isDead) {
            Writer(data, outer)
                .write(DeadLetterHeader{.reason = 2053, .encoding = encodingOf(inner), .format = format::rfh2});
        }
        Rfh2Writer writer(data, inner, {.ccsid = 500, .format = format::text});
        for (std::size_t left = chance.below(4); left > 0; --left) {
            writer.beginFolder("usr");
            appendValue(data, "v", values.emplace_back(anyValue(chance)));
            writer.endFolder("usr");
        }
        headerLength = data.size();
        data += body;
    }

    std::string body;
    bool isDead;
    Descriptor descriptor;
    std::vector<FolderValue> values;
    std::string data;
    std::size_t headerLength = 0;
};

std::vector<FolderValue> valuesOf(Folders folders) {
    std::vector<FolderValue> values;
    while (const std::optional<std::string_view> folder = folders.next()) {
        std::ranges::move(valuesOf(*folder), std::back_inserter(values));
    }
    return values;
}

} // namespace

class FolderTest : public QObject {
    Q_OBJECT

private slots:
    void anyValueUnderAnyKeySurvives() {
        Chance chance{1};
        for (int round = 0; round < 20'000; ++round) {
            const std::string key = chance.text();
            const FolderValue value = anyValue(chance);
            std::string folder = "<map>";
            appendValue(folder, "elt", value, key);
            folder += "</map>";
            FolderReader reader(folder);
            const Element element = reader.next().value();
            QVERIFY2(element.attribute("name") == key && element.value() == value, folder.c_str());
            QVERIFY(!reader.next());
        }
    }

    void everyCharSurvives() {
        for (unsigned unit = 0; unit <= 0xFFFF; ++unit) {
            const FolderValue value = static_cast<char16_t>(unit);
            QVERIFY2(rewritten(value) == value, std::to_string(unit).c_str());
        }
    }

    void theEdgesOfFloatingPointSurvive() {
        const auto verify = []<class Limits>(Limits) {
            for (const auto edge :
                 {Limits::denorm_min(), Limits::min(), Limits::max(), Limits::lowest(), Limits::infinity()}) {
                QVERIFY(rewritten(edge) == FolderValue{edge});
            }
            using Number = decltype(Limits::min());
            QVERIFY(std::isnan(std::get<Number>(rewritten(Limits::quiet_NaN()))));
            QVERIFY(std::signbit(std::get<Number>(rewritten(-Number{0}))));
        };
        verify(std::numeric_limits<float>{});
        verify(std::numeric_limits<double>{});
    }

    void otherWritersSpellingsAreRead() {
        const std::vector<FolderValue> expected{1.50000005E10F,
                                                std::int32_t{7},
                                                std::int64_t{8},
                                                true,
                                                std::string(),
                                                std::monostate{},
                                                std::string("'\U0001F600\u00E9&x;"),
                                                Binary{"\x01\xFF"},
                                                std::string("inner")};
        QVERIFY(
            valuesOf(
                "<usr>\n <f dt='r4'>1.50000005E10</f> <i dt = \"i4\"> +7 </i><l dt='int'>8</l><b dt='boolean'>true</b>"
                "<e/><n xsi:nil=\"true\"/><s dt='string'>&apos;&#x1f600;&#233;&x;</s><h dt='bin.hex'>01fF</h>"
                "<group><g>inner</g></group></usr>") == expected);
    }

    void mapKeysTravelUnescapedAsFromIbmsClient() {
        for (const std::string key : {"R&D", "a<b>c", "it's", "3.5\" disk", "say \"hi\"", "a=\"b\""}) {
            const std::string entry = "<elt name=\"" + key + "\" dt='i4'>1</elt>";
            const std::string folder = "<map>" + entry + "<elt name=\"" + key + "\">x</elt></map>";
            FolderReader reader(folder);
            for (const FolderValue& value : {FolderValue{1}, FolderValue{std::string("x")}}) {
                const Element element = reader.next().value();
                QVERIFY2(element.attribute("name") == key && element.value() == value, key.c_str());
            }
            std::string written;
            appendValue(written, "elt", 1, key);
            QCOMPARE(written == entry, key.find('"') == std::string::npos);
        }
    }

    void malformedFoldersAreRefused() {
        for (const char* folder :
             {"<usr><a>1", "<usr><a>1</b></usr>", "<usr><a dt='i1'>128</a></usr>", "<usr><a dt='i4'></a></usr>",
              "<usr><a dt='i4'>+-1</a></usr>", "<usr><a dt='char'>ab</a></usr>", "<usr><a dt='bin.hex'>1</a></usr>",
              "<usr><a dt='i4>1</a></usr>", "no markup"}) {
            QVERIFY2(!isAccepted([&] { valuesOf(folder); }), folder);
        }
    }

    void deepNestingNeedsNoStack() {
        std::string folder;
        for (const char* tag : {"<a>", "</a>"}) {
            for (int depth = 0; depth < 200'000; ++depth) {
                folder += tag;
            }
        }
        QCOMPARE(valuesOf(folder).size(), 1U);
    }

    void aMessageIsTakenApartInEitherByteOrder() {
        Chance chance{2};
        for (int round = 0; round < 2000; ++round) {
            const Sample sample{chance};
            const MessageParts parts = takeApart(sample.descriptor, sample.data);
            QCOMPARE(sample.headerLength % 4, 0U);
            QVERIFY(parts.hasRfh2 && parts.ccsid == 500 && parts.format.view() == format::text);
            QCOMPARE(parts.deadLetter ? parts.deadLetter->reason : 0, sample.isDead ? 2053 : 0);
            QVERIFY(parts.body == sample.body);
            QVERIFY(valuesOf(parts.folders) == sample.values);
        }
    }

    void damagedMessagesAreRefusedOrReadWithinBounds() {
        Chance chance{3};
        int refused = 0;
        for (int round = 0; round < 20'000; ++round) {
            const Sample sample{chance};
            const std::string data = chance.damage(sample.data);
            MessageParts parts;
            if (isAccepted([&] { valuesOf((parts = takeApart(sample.descriptor, data)).folders); })) {
                QVERIFY(data.ends_with(parts.body));
            } else {
                ++refused;
            }
        }
        QVERIFY(refused > 2000);
    }

    void putTimesKeepHundredthsOfASecond() {
        Chance chance{4};
        Descriptor descriptor;
        QVERIFY(!descriptor.putTimeMillis());
        descriptor.setPutTime(951'868'799'999);
        QCOMPARE((descriptor.putDate.str() + descriptor.putTime.str()).c_str(), "2000022923595999");
        for (int round = 0; round < 2000; ++round) {
            const auto millis = static_cast<std::int64_t>(chance.below(8'000'000'000'000));
            descriptor.setPutTime(millis);
            QCOMPARE(descriptor.putTimeMillis().value(), millis / 10 * 10);
        }
    }
};

QTEST_GUILESS_MAIN(FolderTest)
#include "folder_test.moc"
