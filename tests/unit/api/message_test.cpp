#include <api/message_data.hpp>

#include <QTest>

#include <cmath>
#include <thread>

using namespace orchard;
using namespace orchard::jms;
using api::MessageAccess;

Q_DECLARE_METATYPE(orchard::jms::Value)

namespace {

Message receivedBytes(std::string body) {
    Message message = MessageAccess::received(BodyType::Bytes);
    MessageAccess::edit(message).body = std::move(body);
    return message;
}

/// One letter for each getter: y if it reads, else the first letter of what it throws (Format, Number, Pointer).
std::string readings(const Value& value) {
    MapMessage map;
    map.setObject("v", value);
    const std::function<void()> getters[] = {[&] { map.getBoolean("v"); }, [&] { map.getByte("v"); },
                                             [&] { map.getShort("v"); },   [&] { map.getInt("v"); },
                                             [&] { map.getLong("v"); },    [&] { map.getFloat("v"); },
                                             [&] { map.getDouble("v"); },  [&] { map.getString("v"); },
                                             [&] { map.getChar("v"); },    [&] { map.getBytes("v"); }};
    std::string result;
    for (const auto& getter : getters) {
        try {
            getter();
            result += 'y';
        } catch (const MessageFormatException&) {
            result += 'F';
        } catch (const NumberFormatException&) {
            result += 'N';
        } catch (const NullPointerException&) {
            result += 'P';
        }
    }
    return result;
}

Message withProperty(Value value) {
    Message message;
    message.setObjectProperty("p", std::move(value));
    return message;
}

} // namespace

class MessageTest : public QObject {
    Q_OBJECT

private slots:
    void valuesConvertByTheJmsTable_data() {
        QTest::addColumn<Value>("value");
        QTest::addColumn<QString>("expected");
        QTest::newRow("null") << Value{} << "yNNNNPPyPy";
        QTest::newRow("boolean") << Value{true} << "yFFFFFFyFF";
        QTest::newRow("byte") << Value{std::int8_t{1}} << "FyyyyFFyFF";
        QTest::newRow("short") << Value{std::int16_t{1}} << "FFyyyFFyFF";
        QTest::newRow("int") << Value{1} << "FFFyyFFyFF";
        QTest::newRow("long") << Value{std::int64_t{1}} << "FFFFyFFyFF";
        QTest::newRow("float") << Value{1.0F} << "FFFFFyyyFF";
        QTest::newRow("double") << Value{1.0} << "FFFFFFyyFF";
        QTest::newRow("char") << Value{u'x'} << "FFFFFFFyyF";
        QTest::newRow("bytes") << Value{Bytes{1}} << "FFFFFFFFFy";
        QTest::newRow("digits") << Value{"+12"} << "yyyyyyyyFF";
        QTest::newRow("too large for a byte") << Value{"128"} << "yNyyyyyyFF";
        QTest::newRow("fraction") << Value{" 1.5e1f "} << "yNNNNyyyFF";
        QTest::newRow("word") << Value{"inf"} << "yNNNNNNyFF";
        QTest::newRow("empty") << Value{""} << "yNNNNNNyFF";
    }
    void valuesConvertByTheJmsTable() {
        QFETCH(Value, value);
        QTEST(QString::fromStdString(readings(value)), "expected");
    }

    void numbersAreSpelledAndReadAsInJava() {
        for (const auto& [number, text] : {std::pair{1.0, "1.0"},
                                           {-0.0, "-0.0"},
                                           {0.001, "0.001"},
                                           {1e7, "1.0E7"},
                                           {1.25e-5, "1.25E-5"},
                                           {1234567.5, "1234567.5"},
                                           {-HUGE_VAL, "-Infinity"}}) {
            QCOMPARE(withProperty(number).getStringProperty("p"), text);
            QVERIFY(withProperty(text).getDoubleProperty("p") == number);
        }
        QCOMPARE(withProperty(0.1F).getStringProperty("p"), "0.1");
        QVERIFY(std::isinf(withProperty("1e99").getFloatProperty("p")));
        QVERIFY(withProperty("1e-99").getFloatProperty("p") == 0);
        QCOMPARE(withProperty("0x1.8p1").getDoubleProperty("p"), 3.0);
        QVERIFY(withProperty("TRUE").getBooleanProperty("p") && !withProperty("yes").getBooleanProperty("p"));
    }

    void badPropertyNamesAndTypesAreRefused() {
        Message message;
        for (const char* name : {"", "1st", "a b", "a-b", "<x>", "Like", "\xFF"}) {
            QVERIFY_THROWS_EXCEPTION(IllegalArgumentException, message.setIntProperty(name, 1));
        }
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, message.setObjectProperty("p", Bytes{}));
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, message.setObjectProperty("p", u'x'));
        message.setIntProperty("größe$_1", 1);
        message.setIntProperty("größe$_1", 2);
        QCOMPARE(message.getPropertyNames(), std::vector<std::string>{"größe$_1"});
        QCOMPARE(message.getIntProperty("größe$_1"), 2);
    }

    void aReceivedMessageIsReadOnlyUntilEachPartIsCleared() {
        Message message = MessageAccess::received(BodyType::Text);
        api::MessageData& data = MessageAccess::edit(message);
        data.body = "old";
        data.deliveryCount = 2;
        data.providerProperties =
            std::make_shared<std::vector<api::NamedValue>>(1, api::NamedValue{"JMSXUserID", "app"});
        QCOMPARE(message.getIntProperty("JMSXDeliveryCount"), 2);
        QCOMPARE(message.getStringProperty("JMSXUserID"), "app");
        QCOMPARE(message.getPropertyNames().size(), 2U);
        QVERIFY_THROWS_EXCEPTION(MessageNotWriteableException, message.setIntProperty("p", 1));
        message.setJMSType("headers stay writable");

        message.clearProperties();
        QVERIFY(message.getPropertyNames().empty());
        message.setIntProperty("p", 1);
        QVERIFY_THROWS_EXCEPTION(MessageNotWriteableException, message.as<TextMessage>().setText("new"));
        message.clearBody();
        QVERIFY(!message.as<TextMessage>().hasText());
        message.as<TextMessage>().setText("new");
        QCOMPARE(message.getBody<std::string>(), "new");
        QVERIFY(message.propertyExists("p"));
    }

    void copiesShareTheirBodyUntilOneChanges() {
        const TextMessage original{"text"};
        TextMessage copy = original;
        QCOMPARE(&MessageAccess::data(copy), &MessageAccess::data(original));
        copy.setText("changed");
        QCOMPARE(original.getText(), "text");

        std::vector<std::jthread> threads;
        for (int i = 0; i < 4; ++i) {
            threads.emplace_back([own = original, i]() mutable { own.setIntProperty("thread", i); });
        }
        threads.clear();
        QVERIFY(original.getPropertyNames().empty());
    }

    void aMessageThatWasMovedFromCanBeUsedAgain() {
        TextMessage message{"first"};
        const Message taken = std::move(message);
        message.setText("second"); // NOLINT(bugprone-use-after-move)
        QCOMPARE(taken.getBody<std::string>(), "first");
    }

    void readingThroughAsMovesThatMessageOnly() {
        Message message = receivedBytes({0, 0, 0, 1, 0, 0, 0, 2});
        Message copy = message;
        QCOMPARE(message.as<BytesMessage>().readInt(), 1);
        QCOMPARE(message.as<BytesMessage>().readInt(), 2);
        QCOMPARE(copy.as<BytesMessage>().readInt(), 1);
        QVERIFY(message.is<BytesMessage>() && !message.is<TextMessage>());
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, message.as<TextMessage>());
    }

    void aBytesBodyIsWrittenAsJavaWritesIt() {
        const std::string text{"\0\xF0\x9F\x8D\x8E", 5};
        BytesMessage message;
        message.writeBoolean(true);
        message.writeShort(-2);
        message.writeObject(1.0F);
        message.writeUTF(text);
        message.writeBytes("abc", 1, 2);
        QVERIFY_THROWS_EXCEPTION(NullPointerException, message.writeObject({}));
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, message.writeUTF(std::string(65536, 'x')));
        QVERIFY_THROWS_EXCEPTION(IndexOutOfBoundsException, message.writeBytes("abc", 2, 2));
        QVERIFY_THROWS_EXCEPTION(MessageNotReadableException, message.getBodyLength());

        QCOMPARE(message.getBody<Bytes>(), (Bytes{1, 0xFF, 0xFE, 0x3F, 0x80, 0, 0, 0, 8, 0xC0, 0x80, 0xED, 0xA0, 0xBC,
                                                  0xED, 0xBD, 0x8E, 'b', 'c'}));
        QVERIFY_THROWS_EXCEPTION(MessageNotWriteableException, message.writeInt(1));
        QVERIFY(message.readBoolean());
        QCOMPARE(message.readUnsignedShort(), 0xFFFE);
        QCOMPARE(message.readFloat(), 1.0F);
        QCOMPARE(message.readUTF(), text);
        QVERIFY_THROWS_EXCEPTION(MessageEOFException, message.readInt());
        Bytes buffer(8);
        QVERIFY_THROWS_EXCEPTION(IndexOutOfBoundsException, message.readBytes(buffer, 9));
        QCOMPARE(message.readBytes(buffer), 2);
        QCOMPARE(message.readBytes(buffer), -1);
    }

    void aFailedReadLeavesThePosition() {
        auto bytes = receivedBytes({0, 1, '\xFF'}).as<BytesMessage>();
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, bytes.readUTF());
        QCOMPARE(bytes.readShort(), 1);

        StreamMessage stream;
        stream.writeString("x");
        stream.reset();
        QVERIFY_THROWS_EXCEPTION(NumberFormatException, stream.readInt());
        QCOMPARE(stream.readString(), "x");
        QVERIFY_THROWS_EXCEPTION(MessageEOFException, stream.readObject());
    }

    void aStreamsBytesAreReadInPieces() {
        StreamMessage stream;
        for (const Value& value : {Value{Bytes{1, 2, 3}}, Value{Bytes{4, 5}}, Value{Bytes{}}, Value{}, Value{7}}) {
            stream.writeObject(value);
        }
        QVERIFY_THROWS_EXCEPTION(MessageNotReadableException, stream.readInt());
        stream.reset();
        std::array<std::byte, 2> buffer{};
        QCOMPARE(stream.readBytes(buffer), 2);
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, stream.readObject());
        for (const int expected : {1, 2, -1, 0, -1}) {
            QCOMPARE(stream.readBytes(buffer), expected);
        }
        QCOMPARE(stream.readLong(), 7);
    }

    void theWholeBodyIsGivenOnlyAsItsOwnType() {
        const MapMessage map{{{"n", 1}}};
        QVERIFY(map.getBody<ValueMap>() == (ValueMap{{"n", 1}}));
        QVERIFY(!map.isBodyAssignableTo<std::string>() && !map.isBodyAssignableTo<int>());
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, map.getBody<std::string>());
        QVERIFY_THROWS_EXCEPTION(MessageFormatException, StreamMessage{}.getBody<Bytes>());
        QCOMPARE(ObjectMessage{"ab"}.getBody<std::vector<char>>(), (std::vector{'a', 'b'}));
        QVERIFY(!ObjectMessage{}.getObject() && !Message{}.getBody<std::optional<std::string>>());
        QCOMPARE(TextMessage{""}.getBody<std::optional<std::string>>(), "");
    }

    void idsReadBackAsTheyWereSet() {
        Message message;
        QVERIFY(!message.getJMSCorrelationID());
        for (const std::string& id :
             {"ID:" + std::string(48, 'a'), "ID:" + std::string(48, 'A'), std::string{"order 1"}}) {
            message.setJMSCorrelationID(id);
            QCOMPARE(message.getJMSCorrelationID(), id);
        }
        message.setJMSCorrelationIDAsBytes(Bytes{0xAB});
        QCOMPARE(message.getJMSCorrelationID(), "ID:ab" + std::string(46, '0'));
        QCOMPARE(message.getJMSCorrelationIDAsBytes()->front(), 0xAB);
        QVERIFY_THROWS_EXCEPTION(IllegalArgumentException, message.setJMSCorrelationIDAsBytes(Bytes(25)));
    }

    void acknowledgingReachesTheSessionWhileItExists() {
        struct Counter : api::Acknowledger {
            void acknowledge() override { ++calls; }
            void settle(orchard::api::DeliveryTag&, orchard::api::Settlement) override { QFAIL("it has no tag"); }
            int calls = 0;
        };
        Message message;
        message.acknowledge(); // Never received, so there is nothing to do.
        auto session = std::make_shared<Counter>();
        MessageAccess::edit(message).acknowledger = session;
        message.acknowledge();
        QCOMPARE(session->calls, 1);
        session.reset();
        QVERIFY_THROWS_EXCEPTION(IllegalStateException, message.acknowledge());
    }

    void anExceptionCarriesItsReasonCodeAndCause() {
        const JMSSecurityException error{"denied", 2035, std::make_exception_ptr(std::logic_error{"cause"})};
        QCOMPARE(error.reason(), 2035);
        QCOMPARE(error.getErrorCode(), "2035");
        QVERIFY_THROWS_EXCEPTION(std::logic_error, std::rethrow_exception(error.getLinkedException()));
    }
};

QTEST_GUILESS_MAIN(MessageTest)
#include "message_test.moc"
