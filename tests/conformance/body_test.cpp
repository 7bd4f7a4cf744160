#include "kit/kit.hpp"

using namespace kit;

class BodyTest : public QObject {
    Q_OBJECT

    Provider provider_;
    Client client_{provider_.factory()};
    jms::Queue queue_ = provider_.queue();

    template <class Kind>
    Kind echo(Kind message) {
        return client_.echo(queue_, message).template as<Kind>();
    }

    jms::TextMessage receivedPrice() {
        jms::TextMessage message{"1.25"};
        message.setStringProperty("color", "red");
        message.setJMSType("price");
        return echo(message);
    }

private slots:
    void j067_aReceivedMessageIsReadOnlyButForItsHeaders() {
        jms::TextMessage got = receivedPrice();
        VERIFY_THROWS(MessageNotWriteableException, got.setText("x"));
        VERIFY_THROWS(MessageNotWriteableException, got.setIntProperty("n", 1));
        VERIFY_THROWS(MessageNotWriteableException, echo(jms::BytesMessage{}).writeInt(1));
        VERIFY_THROWS(MessageNotWriteableException, echo(jms::MapMessage{}).setInt("n", 1));
        VERIFY_THROWS(MessageNotWriteableException, echo(jms::StreamMessage{}).writeInt(1));
        VERIFY_THROWS(MessageNotWriteableException, echo(jms::ObjectMessage{}).setObject("x"));
        got.setJMSCorrelationID("mine");
        QVERIFY(got.getJMSCorrelationID() == "mine");
    }

    void j068_clearPropertiesTouchesNothingElse() {
        jms::TextMessage got = receivedPrice();
        got.clearProperties();
        QVERIFY(got.getPropertyNames().empty());
        got.setIntProperty("n", 1);
        QCOMPARE(got.getIntProperty("n"), 1);
        QVERIFY(got.getText() == "1.25" && got.getJMSType() == "price");
        VERIFY_THROWS(MessageNotWriteableException, got.setText("x"));
    }

    void j069_clearBodyTouchesNothingElse() {
        jms::TextMessage got = receivedPrice();
        got.clearBody();
        QVERIFY(!got.hasText());
        got.setText("2");
        QVERIFY(got.getText() == "2" && got.getStringProperty("color") == "red" && got.getJMSType() == "price");
        VERIFY_THROWS(MessageNotWriteableException, got.setIntProperty("n", 1));
    }

    void j070_aNewOrClearedBytesOrStreamBodyIsWriteOnly() {
        jms::BytesMessage bytes{"abcd"};
        VERIFY_THROWS(MessageNotReadableException, bytes.readInt());
        VERIFY_THROWS(MessageNotReadableException, bytes.getBodyLength());
        bytes = echo(bytes);
        bytes.clearBody();
        VERIFY_THROWS(MessageNotReadableException, bytes.readByte());
        jms::StreamMessage stream;
        stream.writeInt(1);
        VERIFY_THROWS(MessageNotReadableException, stream.readInt());
        stream = echo(stream);
        stream.clearBody();
        VERIFY_THROWS(MessageNotReadableException, stream.readInt());
    }

    void j071_resetRewindsAndMakesReadOnly() {
        const auto verify = [this](auto message) {
            message.writeInt(1);
            message.writeInt(2);
            QCOMPARE(echo(message).readInt(), 1);
            for (int pass = 0; pass < 2; ++pass) {
                message.reset();
                QCOMPARE(message.readInt(), 1);
            }
            VERIFY_THROWS(MessageNotWriteableException, message.writeInt(3));
        };
        verify(jms::BytesMessage{});
        verify(jms::StreamMessage{});
    }

    void j072_everyKindArrivesAsItselfEvenWhenEmpty() {
        const jms::Session& session = client_.session;
        for (const jms::Message& message : std::vector<jms::Message>{
                 session.createMessage(), session.createTextMessage(), session.createBytesMessage(),
                 session.createMapMessage(), session.createStreamMessage(), session.createObjectMessage(),
                 session.createTextMessage("<map></map>"), session.createBytesMessage("text"),
                 session.createObjectMessage("x")}) {
            QCOMPARE(client_.echo(queue_, message).getBodyType(), message.getBodyType());
        }
    }

    void j073_textAndObjectBodiesAreNullUntilSet() {
        QVERIFY(!echo(jms::TextMessage{}).hasText());
        QVERIFY(echo(jms::TextMessage{""}).hasText());
        const std::string text = std::string("\u00E9\u20AC\U0001F34E\r\n") + '\0' + std::string(100'000, 'x');
        QVERIFY(echo(jms::TextMessage{text}).getText() == text);

        QVERIFY(!echo(jms::ObjectMessage{}).getObject());
        jms::Bytes serialized{0xAC, 0xED, 0, 5};
        const jms::ObjectMessage object{serialized};
        serialized[3] = 6;
        QVERIFY(echo(object).getObject() == jms::Bytes({0xAC, 0xED, 0, 5}));
    }

    void j074_settersAndGettersCopy() {
        const jms::Bytes original{1, 2, 3};
        jms::Bytes buffer = original;
        jms::MapMessage map;
        jms::BytesMessage bytes;
        jms::StreamMessage stream;
        map.setBytes("b", buffer);
        bytes.writeBytes(buffer);
        stream.writeBytes(buffer);
        buffer[0] = 9;
        bytes.reset();
        bytes.readBytes(buffer);
        buffer[1] = 9;
        map.getBytes("b")->at(0) = 9;
        QVERIFY(echo(map).getBytes("b") == original);
        QVERIFY(echo(bytes).getBody<jms::Bytes>() == original);
        QVERIFY(echo(stream).readObject() == jms::Value{original});
    }

    void j075_aBytesBodyIsLaidOutAsJavaWritesIt() {
        jms::BytesMessage message;
        message.writeBoolean(true);
        message.writeShort(0x0102);
        message.writeChar(u'\u20AC');
        message.writeInt(-2);
        message.writeLong(3);
        message.writeFloat(1);
        message.writeDouble(-2);
        const std::string text = std::string(1, '\0') + "\U0001F34E";
        message.writeUTF(text);
        jms::BytesMessage got = echo(message);
        const auto body = got.getBody<std::vector<char>>();
        QCOMPARE(QByteArray(body.data(), std::ssize(body)).toHex(), "01"
                                                                    "0102"
                                                                    "20ac"
                                                                    "fffffffe"
                                                                    "0000000000000003"
                                                                    "3f800000"
                                                                    "c000000000000000"
                                                                    "0008c080eda0bcedbd8e");
        QVERIFY(got.readBoolean() && got.readShort() == 0x0102 && got.readChar() == u'\u20AC' && got.readInt() == -2);
        QVERIFY(got.readLong() == 3 && got.readFloat() == 1 && got.readDouble() == -2 && got.readUTF() == text);
    }

    void j076_aBulkReadCountsItsBytes() {
        jms::BytesMessage got = echo(jms::BytesMessage{"abcdef"});
        std::string buffer(4, '.');
        VERIFY_THROWS(IndexOutOfBoundsException, got.readBytes(buffer, -1));
        VERIFY_THROWS(IndexOutOfBoundsException, got.readBytes(buffer, 5));
        QCOMPARE(got.readBytes(buffer, 1), 1);
        QCOMPARE(got.readBytes(buffer), 4);
        QCOMPARE(got.getBodyLength(), 6);
        QCOMPARE(got.readBytes(buffer), 1);
        QCOMPARE(buffer.c_str(), "fcde");
        QCOMPARE(got.readBytes(buffer), -1);
    }

    void j077_readingPastTheEndIsRefused() {
        VERIFY_THROWS(MessageEOFException, echo(jms::BytesMessage{"abc"}).readInt());
        VERIFY_THROWS(MessageEOFException, echo(jms::BytesMessage{}).readBoolean());
        VERIFY_THROWS(MessageEOFException, echo(jms::StreamMessage{}).readString());
    }

    void j078_mapAndStreamValuesConvertLikeProperties() {
        const jms::ValueMap entries{{"short", std::int16_t{5}},         {"char", u'<'},  {"bytes", jms::Bytes{0, 255}},
                                    {"a \"string\"", std::string("7")}, {"float", 0.5F}, {"flag", false}};
        const jms::MapMessage map = echo(jms::MapMessage{entries});
        QVERIFY(map.getBody<jms::ValueMap>() == entries);
        QVERIFY(map.getLong("short") == 5 && map.getDouble("float") == 0.5 && map.getInt("a \"string\"") == 7);
        QVERIFY(map.getChar("char") == u'<' && map.getString("char") == "<");
        VERIFY_THROWS(MessageFormatException, map.getByte("short"));
        VERIFY_THROWS(MessageFormatException, map.getInt("char"));
        VERIFY_THROWS(MessageFormatException, map.getString("bytes"));
        VERIFY_THROWS(MessageFormatException, map.getChar("a \"string\""));
        VERIFY_THROWS(MessageFormatException, map.getBytes("a \"string\""));

        jms::StreamMessage stream;
        stream.writeShort(5);
        stream.writeChar(u'<');
        stream.writeBytes("x");
        stream = echo(stream);
        QCOMPARE(stream.readLong(), 5);
        VERIFY_THROWS(MessageFormatException, stream.readInt());
        QVERIFY(stream.readString() == "<");
        VERIFY_THROWS(MessageFormatException, stream.readString());
    }

    void j079_aFailedReadLeavesThePosition() {
        jms::StreamMessage stream;
        stream.writeLong(1);
        stream.writeString("word");
        stream = echo(stream);
        VERIFY_THROWS(MessageFormatException, stream.readInt());
        QCOMPARE(stream.readLong(), 1);
        VERIFY_THROWS(NumberFormatException, stream.readInt());
        QVERIFY(stream.readString() == "word");

        jms::BytesMessage bytes = echo(jms::BytesMessage{jms::Bytes{0, 1, 0xFF}});
        VERIFY_THROWS(MessageFormatException, bytes.readUTF());
        QCOMPARE(bytes.readShort(), 1);
    }

    void j080_mapsAndStreamsHoldNulls() {
        const jms::MapMessage map = echo(jms::MapMessage{{{"nothing", jms::Value{}}}});
        QVERIFY(map.itemExists("nothing") && !map.itemExists("missing"));
        for (const char* key : {"nothing", "missing"}) {
            QVERIFY(!map.getString(key) && !map.getBytes(key) && !map.getBoolean(key));
            VERIFY_THROWS(NumberFormatException, map.getInt(key));
            VERIFY_THROWS(NullPointerException, map.getDouble(key));
            VERIFY_THROWS(NullPointerException, map.getChar(key));
        }
        jms::StreamMessage stream;
        stream.writeString(std::nullopt);
        stream = echo(stream);
        VERIFY_THROWS(NullPointerException, stream.readChar());
        stream.reset();
        QVERIFY(!stream.readString());
        VERIFY_THROWS(NullPointerException, jms::BytesMessage{}.writeObject(jms::Value{}));
    }

    void j081_aStreamsBytesFieldIsReadInPieces() {
        jms::StreamMessage stream;
        stream.writeBytes("abc");
        stream.writeBytes("de");
        stream.writeBytes("");
        stream.writeObject(jms::Value{});
        stream.writeInt(7);
        stream = echo(stream);
        std::string buffer(2, '.');
        QCOMPARE(stream.readBytes(buffer), 2);
        VERIFY_THROWS(MessageFormatException, stream.readObject());
        for (const int expected : {1, 2, -1, 0, -1}) {
            QCOMPARE(stream.readBytes(buffer), expected);
        }
        QCOMPARE(buffer.c_str(), "de");
        QCOMPARE(stream.readInt(), 7);
    }

    // A value of an unsupported type does not compile.
    void j082_aMapKeyCannotBeEmpty() {
        jms::MapMessage map;
        VERIFY_THROWS(IllegalArgumentException, map.setInt("", 1));
        VERIFY_THROWS(IllegalArgumentException, map.setObject("", 1));
        map.setInt("b", 1);
        map.setInt("a", 2);
        QVERIFY(std::ranges::is_permutation(echo(map).getMapNames(), std::vector<std::string>{"a", "b"}));
        static_assert(!std::is_constructible_v<jms::Value, jms::ValueMap>);
    }

    void j083_theWholeBodyReadsOnlyAsItsOwnType() {
        const jms::TextMessage text = echo(jms::TextMessage{"a"});
        QVERIFY(text.isBodyAssignableTo<std::string>() && !text.isBodyAssignableTo<jms::Bytes>());
        VERIFY_THROWS(MessageFormatException, text.getBody<jms::Bytes>());
        VERIFY_THROWS(MessageFormatException, text.getBody<jms::ValueMap>());

        jms::StreamMessage stream;
        stream.writeString("a");
        QVERIFY(!stream.isBodyAssignableTo<std::string>());
        VERIFY_THROWS(MessageFormatException, echo(stream).getBody<std::string>());

        const jms::Message none = echo(jms::Message{});
        QVERIFY(none.isBodyAssignableTo<jms::ValueMap>());
        QVERIFY(!none.getBody<std::optional<std::string>>());

        jms::BytesMessage bytes = echo(jms::BytesMessage{"ab"});
        bytes.readByte();
        QVERIFY(bytes.getBody<jms::Bytes>() == jms::Bytes({'a', 'b'}));
        QCOMPARE(bytes.readByte(), std::int8_t{'a'});
    }
};

QTEST_GUILESS_MAIN(BodyTest)
#include "body_test.moc"
