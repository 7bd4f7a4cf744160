#include "cases.hpp"

#include <match/selector.hpp>
#include <match/topic_pattern.hpp>

#include <random>
#include <span>

using namespace orchard::match;

namespace {

using Units = std::vector<std::string>;

/// The definition of a match, tried exhaustively.
bool naiveMatch(std::span<const std::string> pattern, std::span<const std::string> input, const std::string& anyRun,
                const std::string& anyOne) {
    if (pattern.empty()) {
        return input.empty();
    }
    if (pattern[0] == anyRun) {
        return naiveMatch(pattern.subspan(1), input, anyRun, anyOne) ||
               (!input.empty() && naiveMatch(pattern, input.subspan(1), anyRun, anyOne));
    }
    return !input.empty() && (pattern[0] == anyOne || pattern[0] == input[0]) &&
           naiveMatch(pattern.subspan(1), input.subspan(1), anyRun, anyOne);
}

std::string join(const Units& units, const std::string& separator) {
    std::string text;
    for (std::size_t i = 0; i < units.size(); ++i) {
        text += (i > 0 ? separator : "") + units[i];
    }
    return text;
}

bool matchesTopic(const std::string& text, const std::string& topic, WildcardScheme scheme) {
    const TopicPattern pattern(text, scheme);
    const std::vector<std::string_view> levels = splitLevels(topic);
    const bool startsWithStem = std::ranges::mismatch(pattern.stem(), levels).in1 == pattern.stem().end();
    return pattern.matches(topic) && startsWithStem;
}

struct OneString : Fields {
    explicit OneString(std::string_view value) : text(value) {}
    Value lookup(std::string_view /*identifier*/) const override { return text; }
    std::string_view text;
};

template <class Matcher>
void compareWithNaive(const std::string& anyRun, const std::string& anyOne, const std::string& separator,
                      Units alphabet, Matcher matcher) {
    std::mt19937 random(7);
    const Units plain = alphabet;
    alphabet.insert(alphabet.end(), {anyRun, anyRun, anyOne});
    const auto draw = [&](const Units& from) {
        Units units(random() % 7);
        std::ranges::generate(units, [&] { return from[random() % from.size()]; });
        return units == Units{""} ? Units{} : units; // One empty level cannot be written.
    };
    for (int round = 0; round < 20000; ++round) {
        const Units pattern = draw(alphabet);
        const Units input = draw(plain);
        const std::string patternText = join(pattern, separator);
        const std::string inputText = join(input, separator);
        QVERIFY2(matcher(patternText, inputText) == naiveMatch(pattern, input, anyRun, anyOne),
                 (patternText + " against " + inputText).c_str());
    }
}

} // namespace

class WildcardTest : public QObject {
    Q_OBJECT

private slots:
    void everyExampleGivesItsResult_data() {
        QTest::addColumn<QJsonObject>("example");
        addCases("wildcards.jsonl");
    }
    void everyExampleGivesItsResult() {
        QFETCH(const QJsonObject, example);
        const TopicPattern pattern(example["pattern"].toString().toStdString(),
                                   example["scheme"] == "topic" ? WildcardScheme::Topic : WildcardScheme::Character);
        QCOMPARE(pattern.matches(example["topic"].toString().toStdString()), example["match"].toBool());
    }

    void levelWildcardsAgreeWithANaiveMatcher() {
        compareWithNaive("#", "+", "/", {"a", "a#", ""}, [](const std::string& pattern, const std::string& topic) {
            return matchesTopic(pattern, topic, WildcardScheme::Topic);
        });
    }

    void characterWildcardsAgreeWithANaiveMatcher() {
        compareWithNaive("*", "?", "", {"a", "é", "/"}, [](const std::string& pattern, const std::string& topic) {
            return matchesTopic(pattern, topic, WildcardScheme::Character);
        });
    }

    void likeAgreesWithANaiveMatcher() {
        compareWithNaive("%", "_", "", {"a", "é", "🚀"}, [](const std::string& pattern, const std::string& text) {
            return Selector("s LIKE '" + pattern + "'").matches(OneString(text));
        });
    }

    void wildcardsDoNotBacktrackExponentially() {
        const std::string topic = repeated("a/", 3000) + "a";
        QVERIFY(!TopicPattern(repeated("#/a/", 500) + "b", WildcardScheme::Topic).matches(topic));
        QVERIFY(TopicPattern(repeated("#/a/", 500) + "a", WildcardScheme::Topic).matches(topic));
        QVERIFY(!TopicPattern(repeated("*a", 500) + "*b", WildcardScheme::Character).matches(topic));
    }

    void theStemEndsBeforeTheFirstLevelWithAWildcard() {
        QCOMPARE(TopicPattern("a/b#/+/c", WildcardScheme::Topic).stem(), (Units{"a", "b#"}));
        QCOMPARE(TopicPattern("#/a", WildcardScheme::Topic).stem(), Units{});
        QCOMPARE(TopicPattern("/a/b%*/c*d/e", WildcardScheme::Character).stem(), (Units{"", "a", "b*"}));
        QCOMPARE(TopicPattern("a/?", WildcardScheme::Character).stem(), Units{"a"});
        const TopicPattern exact("50%%/%?/", WildcardScheme::Character);
        QVERIFY(!exact.hasWildcards());
        QCOMPARE(exact.stem(), (Units{"50%", "?", ""}));
    }

    void aPercentSignMustEscapeSomething() {
        QVERIFY_THROWS_EXCEPTION(PatternError, TopicPattern("50%", WildcardScheme::Character));
        QVERIFY_THROWS_EXCEPTION(PatternError, TopicPattern("*%a", WildcardScheme::Character));
    }
};

QTEST_GUILESS_MAIN(WildcardTest)
#include "wildcard_test.moc"
