#include <api/text.hpp>
#include <api/text_decoder.hpp>

#include <QTest>

using namespace orchard::api;

class TextTest : public QObject {
    Q_OBJECT

private slots:
    void bytesGiveTheSameTextWhereverTheyAreCut_data() {
        QTest::addColumn<QByteArray>("hex");
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const char* hex, const char* text) {
            QTest::newRow(name) << QByteArray{hex} << QByteArray{text};
        };
        row("UTF-8", "c3a9 0a", "é\n");
        row("UTF-8 with a mark", "efbbbf c3a9", "é");
        row("UTF-16LE", "fffe e900 3cd8 4edf", "é🍎");
        row("UTF-16BE", "feff 00e9 d83c df4e", "é🍎");
        row("only a mark", "fffe", "");
        row("like the mark of UTF-7", "2b2f7638 41", "+/v8A");
        row("invalid UTF-8", "e9", "\xE9");
        row("half a pair", "fffe 3cd8 7800 7900", "\xFFxy");
        row("cut short", "fffe 7800 79", "x\xFF");
    }
    void bytesGiveTheSameTextWhereverTheyAreCut() {
        QFETCH(QByteArray, hex);
        QFETCH(QByteArray, text);
        const std::string bytes = QByteArray::fromHex(hex).toStdString();
        for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
            TextDecoder decoder;
            std::string decoded;
            for (std::size_t at = 0; at < bytes.size(); at += piece) {
                decoded += decoder.decode(bytes.substr(at, piece), false);
            }
            QCOMPARE(QByteArray::fromStdString(decoded + decoder.decode({})), text);
        }
    }

    void aShortFirstLineIsNotHeldBack() { QCOMPARE(TextDecoder{}.decode("\n", false), "\n"); }

    void aMarkOverridesTheCharsetUnlessThereCanBeNone() {
        QCOMPARE(TextDecoder{latin1Charset}.decode("\xE9"), "é");
        QCOMPARE(TextDecoder{latin1Charset}.decode("\uFEFFé"), "é");
        QCOMPARE(TextDecoder(latin1Charset, false).decode("\xFF\xFE"), "ÿþ");
    }

    void aNoBreakSpaceIsNoBlankInXml() {
        QCOMPARE(trimmed(" \u00A0x\u00A0\r\n"), "x");
        QCOMPARE(trimmed(" \u00A0x\u00A0\r\n", Blanks::Xml), "\u00A0x\u00A0");
    }
};

QTEST_GUILESS_MAIN(TextTest)
#include "text_test.moc"
