#include <core/objects/attributes.hpp>
#include <wire/bytes.hpp>

#include <QTest>

namespace orchard::test {

using core::Attr;

class AttributesTest : public QObject {
    Q_OBJECT

private slots:
    void everyAttributeHasARowExceptThoseOfAuthorityRecords() {
        std::string without;
        for (const Attr attribute : [] {
                 using enum Attr;
                 return std::vector{ORCHARD_ATTRIBUTES};
             }()) {
            QCOMPARE(core::attributeNamed(nameOf(attribute)), attribute);
            if (std::ranges::count(core::attributeTable(), attribute, &core::Attribute::id) == 0) {
                without += std::string(nameOf(attribute)) + ' ';
            }
        }
        QCOMPARE(without, "AUTHLIST ENTITY ENTTYPE OBJTYPE ");
    }

    void valuesOfAnyLengthAreSetInAnyOrder() {
        for (const std::size_t length : {0U, 1U, 254U, 255U, 256U, 70'000U}) {
            const std::string text(length, 'x');
            core::AttributeValues values{{Attr::USERDATA, "u"}, {Attr::SELECTOR, "s"}, {Attr::DEST, "d"}};
            const core::AttributeValues before = values;
            values.set(Attr::SELECTOR, text);
            values.set(Attr::ALTDATE, *values.find(Attr::SELECTOR));
            values.erase(Attr::DEST);
            QVERIFY((values ==
                     core::AttributeValues{{Attr::ALTDATE, text}, {Attr::SELECTOR, text}, {Attr::USERDATA, "u"}}));
            QVERIFY(values.find(Attr::ALTDATE) == text && values.find(Attr::USERDATA) == "u");
            QVERIFY(!values.find(Attr::DEST) && !values.find(Attr::XMITQ));
            QVERIFY(before.find(Attr::SELECTOR) == "s");
        }
    }

    /// The bytes are written out here, as store format 1 has them.
    void storedStateIsReadAndWrittenWhole() {
        using namespace std::string_literals;
        std::string bytes;
        wire::Writer writer(bytes, wire::ByteOrder::Little);
        writer.int32(static_cast<std::int32_t>(core::ObjectKind::Subscription));
        for (const std::string& text : {"audit"s,
                                        "DEST"s,
                                        "Q"s,
                                        "_BLOCKED"s,
                                        "\1\0\0\0a\2\0\0\0bc"s,
                                        "_CREATED"s,
                                        "17"s,
                                        "_EXCLUSIVE"s,
                                        ""s,
                                        "_GROUPED"s,
                                        "YES"s,
                                        "_JMSNAME"s,
                                        "aud"s,
                                        "_PERSISTENT"s,
                                        "0"s,
                                        "_RELAYED"s,
                                        "NO"s,
                                        "_STATED_EXPIRY"s,
                                        "50"s,
                                        "_STATED__GROUPED"s,
                                        "YES"s,
                                        "_STATEMENTS"s,
                                        "\5\0\0\0\0\0\0\0"s,
                                        "_TOPIC"s,
                                        "a/#"s}) {
            writer.counted(text);
        }
        const core::ObjectState expected{.isGrouped = true,
                                         .requestedGrouping = true,
                                         .jmsNameLength = 3,
                                         .topic = "a/#",
                                         .createdAt = 17,
                                         .rare = core::RareState{.blockedTopics = {"a", "bc"},
                                                                 .requested = {{Attr::EXPIRY, "50"}},
                                                                 .versions = {5},
                                                                 .registration = {.persistence = 0}}};
        const core::Definition read = core::Definition::decode(bytes);
        QCOMPARE(read.text(Attr::DEST), "Q");
        QVERIFY(read.state == expected);
        QVERIFY(core::Definition::decode(read.encode()).state == expected);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::AttributesTest)
#include "attributes_test.moc"
