#include "cases.hpp"

#include <match/selector.hpp>

#include <deque>
#include <limits>
#include <map>
#include <random>

using namespace orchard::match;
using namespace std::string_view_literals;

namespace {

class Message : public Fields {
public:
    Message(std::initializer_list<std::pair<const std::string, Value>> values = {}) : values_(values) {}

    void set(const QString& name, const QString& type, const QJsonValue& json) {
        Value& value = values_[name.toStdString()];
        if (type == "string") {
            value = std::string_view(strings_.emplace_back(json.toString().toStdString()));
        } else if (type == "boolean") {
            value = json.toBool();
        } else if (type == "long") {
            value = static_cast<std::int64_t>(json.toInteger());
        } else if (type == "float") {
            value = static_cast<float>(json.toDouble());
        } else if (type == "double") {
            value = json.toDouble();
        } else {
            value = json.toInt();
        }
    }

    Value lookup(std::string_view identifier) const override {
        const auto found = values_.find(identifier);
        return found == values_.end() ? Value() : found->second;
    }

private:
    std::map<std::string, Value, std::less<>> values_;
    std::deque<std::string> strings_;
};

QString outcome(const std::string& selector, const Fields& fields = Message()) {
    try {
        return Selector(selector).matches(fields) ? "match" : "no-match";
    } catch (const SelectorError&) {
        return "invalid";
    }
}

QString requiredBy(const QString& selector) {
    const std::optional<Equality> equality = Selector(selector.toStdString()).requiredEquality();
    if (!equality) {
        return "none";
    }
    const auto* text = std::get_if<std::string>(&equality->literal);
    const std::string literal = text != nullptr ? "'" + *text + "'" : std::to_string(std::get<0>(equality->literal));
    return QString::fromStdString(equality->identifier + ":" + literal);
}

} // namespace

class SelectorTest : public QObject {
    Q_OBJECT

private slots:
    void everyExampleGivesItsResult_data() {
        QTest::addColumn<QJsonObject>("example");
        addCases("selectors.jsonl");
        addCases("selectors_strict.jsonl"); // Where implementations are known to depart from the specification
        addCases("selectors_chosen.jsonl"); // What the specification leaves open
    }
    void everyExampleGivesItsResult() {
        QFETCH(const QJsonObject, example);
        Message message;
        const QJsonObject properties = example["properties"].toObject();
        for (const QString& name : properties.keys()) {
            message.set(name, properties[name]["type"].toString(), properties[name]["value"]);
        }
        const QJsonObject headers = example["headers"].toObject();
        for (const QString& name : headers.keys()) {
            message.set(name, headers[name].isString() ? "string" : "int", headers[name]);
        }
        QCOMPARE(outcome(example["selector"].toString().toStdString(), message), example["expect"].toString());
    }

    void extremeNumbersBehaveAsInJava_data() {
        QTest::addColumn<QString>("selector");
        for (const char* selector :
             {"w = -9223372036854775808", "w / -1 = w", "-w = w", "w - 1 > 0", "w * w = 0", "n / -1 = n", "-n = n",
              "n / -1L = 2147483648", "0xFFFFFFFFFFFFFFFF = -1", "nan <> nan", "NOT (nan >= 0 OR nan < 0)",
              "1e308 * 10 > 1e308", "0x1E+1 = 31", "1f / 3 <> 1d / 3"}) {
            QTest::newRow(selector) << selector;
        }
    }
    void extremeNumbersBehaveAsInJava() {
        QFETCH(const QString, selector);
        const Message message{{"w", std::numeric_limits<std::int64_t>::min()},
                              {"n", std::numeric_limits<std::int32_t>::min()},
                              {"nan", std::numeric_limits<double>::quiet_NaN()}};
        QCOMPARE(outcome(selector.toStdString(), message), "match");
    }

    void anErrorGivesItsPositionAndCause_data() {
        QTest::addColumn<QString>("selector");
        QTest::addColumn<std::size_t>("position");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* selector, std::size_t position, const char* cause) {
            QTest::newRow(selector) << selector << position << cause;
        };
        row("größe != 1", 7, "write <>");
        row("s = \"a\"", 5, "single quotes");
        row("s = \u2018a\u2019", 5, "plain single quotes");
        row("s\u00A0= 1", 2, "no-break space");
        row("s = 'open", 5, "no closing quote");
        row("n = 1 AND", 10, "found the end");
        row("n = 09", 5, "malformed");
        row("f = 1e39f", 5, "out of range");
        row("n = NULL", 5, "IS NULL");
        row("n + 1", 1, "expected a condition");
        row("a. = 1", 2, ". is allowed only inside a string");
    }
    void anErrorGivesItsPositionAndCause() {
        QFETCH(const QString, selector);
        QFETCH(const std::size_t, position);
        QFETCH(const QString, cause);
        try {
            const Selector accepted(selector.toStdString());
            QFAIL("accepted");
        } catch (const SelectorError& error) {
            QCOMPARE(error.position(), position);
            QVERIFY2(QString(error.what()).contains(cause), error.what());
            QVERIFY2(QString(error.what()).contains(QString("position %1:").arg(position)), error.what());
        }
    }

    void blankTextSelectsEverything() {
        QVERIFY(Selector(" \t\r\n\f").selectsEverything());
        QVERIFY(Selector().matches(Message()));
        QVERIFY(!Selector("TRUE").selectsEverything());
    }

    void chainsMayFillTheWholeLength() {
        const Message message{{"t", true}, {"f", false}};
        QCOMPARE(outcome(repeated("f OR ", 13000) + "t", message), "match");
        QCOMPARE(outcome(repeated("t AND ", 10000) + "f", message), "no-match");
        QCOMPARE(outcome(repeated("1+", 32000) + "0 = 32000"), "match");
    }

    void lengthAndNestingAreLimited() {
        QCOMPARE(outcome("TRUE" + std::string(maxSelectorBytes - 4, ' ')), "match");
        QCOMPARE(outcome("TRUE" + std::string(maxSelectorBytes - 3, ' ')), "invalid");
        const auto bracketed = [](std::size_t depth) { return repeated("(", depth) + "TRUE" + repeated(")", depth); };
        QCOMPARE(outcome(bracketed(maxSelectorNesting)), "match");
        QCOMPARE(outcome(bracketed(maxSelectorNesting + 1)), "invalid");
        QCOMPARE(outcome(repeated("NOT ", 16000) + "TRUE"), "invalid");
        QCOMPARE(outcome(repeated("-", 60000) + "n = 1"), "invalid");
    }

    void likeDoesNotBacktrackExponentially() {
        const std::string text(5000, 'a');
        const Message message{{"s", std::string_view(text)}};
        QCOMPARE(outcome("s LIKE '" + repeated("%a", 1000) + "%b'", message), "no-match");
        QCOMPARE(outcome("s LIKE '" + repeated("%a", 1000) + "%a'", message), "match");
    }

    void onlyAnEqualityThatEveryMatchNeedsIsRequired() {
        QCOMPARE(requiredBy("color = 'red'"), "color:'red'");
        QCOMPARE(requiredBy("n > 1 AND (k < 2 AND -7 = id)"), "id:-7");
        QCOMPARE(requiredBy("w = 3000000000"), "w:3000000000");
        for (const char* selector : {"", "a = 1 OR b = 2", "NOT a = 1", "a <> 1", "a = 1.5", "a = b", "a + 1 = 2"}) {
            QCOMPARE(requiredBy(selector), "none");
        }
    }

    void aRandomSelectorAndItsNegationNeverBothMatch() {
        const std::vector<std::string> words{"n",       "s",    "t",    "gone", "0",    "-1",    "2.5", "'a%'",
                                             "'",       "(",    ")",    "+",    "/",    "=",     "<",   "<>",
                                             "BETWEEN", "LIKE", "IN",   "IS",   "NOT",  "OR",    "AND", "NULL",
                                             ",",       "0x",   "\xC3", "\x80", "TRUE", "ESCAPE"};
        const Message message{{"n", 3}, {"s", "abc"sv}, {"t", true}};
        std::mt19937 random(1);
        int matches = 0;
        for (int round = 0; round < 20000; ++round) {
            std::string text;
            for (auto count = 1 + random() % 5; count > 0; --count) {
                text += words[random() % words.size()] + " ";
            }
            if (outcome(text, message) == "match") {
                ++matches;
                QVERIFY2(outcome("NOT (" + text + ")", message) == "no-match", text.c_str());
            }
        }
        QVERIFY(matches > 100);
    }
};

QTEST_GUILESS_MAIN(SelectorTest)
#include "selector_test.moc"
