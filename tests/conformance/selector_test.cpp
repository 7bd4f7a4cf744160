#include "kit/kit.hpp"

#include <QMap>

using namespace kit;

/// Where Artemis's evaluator departs from JMS. docs/reference/artemis.md gives the causes.
const QMap<std::string, QString> onArtemis{{"\u00E9t\u00E9_$1 = '\u00E9'", "invalid"},
                                           {"\u00E9t\u00E9_$1 LIKE '_'", "invalid"},
                                           {"n = 42d", "invalid"},
                                           {"n = 42f", "invalid"},
                                           {"tenth = 0.1f", "invalid"},
                                           {"NOT n = 1 AND yes", "false"},
                                           {"n / 4 = 10", "false"},
                                           {"-n / 4 = -10", "false"},
                                           {"digits <> 42", "true"},
                                           {"n <> '42'", "true"}};

class SelectorTest : public QObject {
    Q_OBJECT

    Provider provider_;
    Client client_{provider_.factory()};
    jms::Queue queue_ = provider_.queue();
    jms::Message sample_;

    bool selects(const std::string& selector) {
        return client_.session.createBrowser(queue_, selector).getEnumeration().hasMoreElements();
    }

    /// Tells false from unknown by the negation, which selects only the former.
    QString truthOf(const std::string& selector) {
        try {
            return selects(selector) ? "true" : selects("NOT (" + selector + ")") ? "false" : "unknown";
        } catch (const jms::InvalidSelectorException&) {
            return "invalid";
        }
    }

    void verify(const QString& truth, std::initializer_list<std::string> selectors) {
        for (const std::string& selector : selectors) {
            const QString found = truthOf(selector);
            const QString wanted = Provider::isArtemis() ? onArtemis.value(selector, truth) : truth;
            QVERIFY2(found == wanted, (selector + " is " + found.toStdString()).c_str());
        }
    }

    void verifyInvalid(std::initializer_list<const char*> selectors) {
        for (const char* selector : selectors) {
            QVERIFY2(unlessThrown<jms::InvalidSelectorException>([&] { selects(selector); }).empty(), selector);
        }
    }

    void sendColors(const jms::Destination& destination, const QString& colors) {
        for (const QString& color : colors.split(' ')) {
            jms::TextMessage message{color.toStdString()};
            message.setStringProperty("color", color.toStdString());
            client_.session.createProducer(destination).send(message);
        }
    }

private slots:
    void initTestCase() {
        sample_.setIntProperty("n", 42);
        sample_.setLongProperty("big", 9007199254740993);
        sample_.setFloatProperty("tenth", 0.1F);
        sample_.setBooleanProperty("yes", true);
        sample_.setStringProperty("color", "red");
        sample_.setStringProperty("digits", "42");
        sample_.setStringProperty("odd", "it's 5%_\\");
        sample_.setStringProperty("\u00E9t\u00E9_$1", "\u00E9");
        sample_.setStringProperty("nothing", std::nullopt);
        sample_.setJMSCorrelationID("order 7");
        client_.session.createProducer(queue_).send(sample_, DeliveryMode::Persistent, 6, 0s);
    }

    void j084_onlyATrueSelectorSelects() {
        QVERIFY(selects("n = 42") && selects(""));
        QVERIFY(!selects("n = 41") && !selects("missing = 1"));
        QVERIFY(!client_.session.createConsumer(provider_.topic(), "").getMessageSelector());
        QVERIFY(client_.session.createConsumer(provider_.topic(), "n = 1").getMessageSelector() == "n = 1");
    }

    void j085_badSyntaxIsRefusedAtCreation() {
        verifyInvalid({"n != 1", "n == 1", "yes && yes", "n % 2 = 0", "abs(n) = 1", "color = \"red\"", "yes IS TRUE",
                       "n = 1 /* one */", "n + 1", "'red'", "n =", "(n = 1"});
        VERIFY_THROWS(InvalidSelectorException, client_.session.createConsumer(queue_, "n ="));
        VERIFY_THROWS(InvalidSelectorException, client_.session.createConsumer(provider_.topic(), "n ="));
        VERIFY_THROWS(InvalidSelectorException,
                      client_.session.createSharedDurableConsumer(provider_.topic(), "s", "n ="));
    }

    void j086_rejectedMessagesStayOnAQueueButNeverEnterASubscription() {
        const jms::Queue queue = provider_.queue();
        sendColors(queue, "green red blue red");
        QCOMPARE(drain(client_.session.createConsumer(queue, "color = 'red'")), "red red");
        QCOMPARE(drain(client_.session.createConsumer(queue)), "green blue");

        const jms::Topic topic = provider_.topic();
        client_.session.createSharedDurableConsumer(topic, "j86", "color = 'red'").close();
        sendColors(topic, "green red blue");
        QCOMPARE(drain(client_.session.createSharedDurableConsumer(topic, "j86", "color = 'red'")), "red");
    }

    void j087_keywordsIgnoreCaseAndIdentifiersDoNot() {
        verify("true", {"n bEtWeEn 1 aNd 50", "N is null", "\u00E9t\u00E9_$1 = '\u00E9'"});
        verifyInvalid({"1st = 1", "escape = 1", "Like = 1", "in IS NULL"});
    }

    void j088_sixHeadersCanBeUsed() {
        verify("true", {"JMSDeliveryMode = 'PERSISTENT'", "JMSPriority = 6",
                        "JMSMessageID = '" + sample_.getJMSMessageID() + "'",
                        "JMSTimestamp = " + std::to_string(sample_.getJMSTimestamp().time_since_epoch().count()),
                        "JMSCorrelationID = 'order 7'", "JMSType IS NULL", "missing IS NULL", "nothing IS NULL"});
        verify("false", {"JMSDeliveryMode = 'NON_PERSISTENT'", "JMSCorrelationID = 'order'"});

        const jms::Queue replies = provider_.queue();
        jms::TextMessage reply{"reply"};
        reply.setJMSCorrelationID(sample_.getJMSMessageID());
        reply.setJMSType("answer");
        client_.send(replies, "other");
        client_.session.createProducer(replies).send(reply);
        QCOMPARE(drain(client_.session.createConsumer(replies, "JMSType = 'answer' AND JMSCorrelationID = '" +
                                                                   sample_.getJMSMessageID() + "'")),
                 "reply");
    }

    void j089_stringsDoubleTheirQuotesAndKnowNoEscapes() {
        verify("true", {"odd = 'it''s 5%_\\'", "n\t=\f42\r\nAND yes"});
        verifyInvalid({"odd = 'it\\'s'"});
    }

    void j090_numericLiteralsAreJavas() {
        verify("true", {"n = 0x2A", "n = 052", "n = 42L", "n = 42.", "n * .25 = 10.5", "n = 4.2E1", "n = 42d",
                        "n = 42f", "tenth = 0.1f", "big < 9223372036854775807", "big > -9223372036854775808"});
        verify("false", {"tenth = 0.1"});
        verifyInvalid({"n = 9223372036854775808"});
    }

    void j091_operatorsBindInOrder() {
        verify("true", {"2 + 4 * 10 = n", "-n + 50 = 8", "n - 2 - 10 = 30", "n / 2 * 3 = 63", "NOT n = 1 AND yes",
                        "yes OR n = 1 AND n = 2"});
        verify("false", {"NOT yes AND n = 1", "(yes OR n = 1) AND n = 2"});
    }

    void j092_numbersArePromotedAsInJava() {
        verify("true",
               {"n / 4 = 10", "-n / 4 = -10", "n / 4.0 = 10.5", "big = 9007199254740993", "big = 9007199254740992.0"});
        verify("false", {"big = 9007199254740992"});
    }

    void j093_unlikeTypesCompareAsFalse() {
        verify("false", {"digits = 42", "digits <> 42", "n = '42'", "n <> '42'", "yes = 1", "color > 1"});
        verify("true", {"yes = TRUE", "yes <> FALSE", "color <> 'blue'"});
        verifyInvalid({"color > 'blue'"});
    }

    void j094_nullMakesThingsUnknown() {
        verify("unknown",
               {"missing = 1", "missing + 1 = 2", "NOT missing = 1", "yes AND missing = 1", "n = 1 OR missing = 1"});
        verify("false", {"n = 1 AND missing = 1", "missing IS NOT NULL", "n IS NULL"});
        verify("true", {"missing = 1 OR yes", "n IS NOT NULL"});
    }

    void j095_betweenIsNumericAndInTakesStrings() {
        verify("true",
               {"n BETWEEN 42 AND 42", "n NOT BETWEEN 43 AND 50", "color IN ('blue', 'red')", "color NOT IN ('blue')"});
        verify("false", {"n BETWEEN 50 AND 1", "n NOT BETWEEN 1 AND 42", "color IN ('Red')"});
        verify("unknown", {"missing IN ('a')", "missing NOT IN ('a')", "missing BETWEEN 1 AND 2"});
        verifyInvalid({"n IN (42)", "color IN ()", "color BETWEEN 'a' AND 'z'"});
    }

    void j096_likeTestsTheWholeString() {
        verify("true", {"color LIKE 'r_d'", "color LIKE '%red%'", "color NOT LIKE 'b%'",
                        "odd LIKE '%5!%!__' ESCAPE '!'", "\u00E9t\u00E9_$1 LIKE '_'"});
        verify("false", {"color LIKE 're'", "color LIKE 'R%'", "color LIKE 'r.d'", "color LIKE 'r!_d' ESCAPE '!'"});
        verify("unknown", {"missing LIKE '%'", "missing NOT LIKE '%'"});
        verifyInvalid({"color LIKE 'a' ESCAPE '!!'", "color LIKE color"});
    }
};

QTEST_GUILESS_MAIN(SelectorTest)
#include "selector_test.moc"
