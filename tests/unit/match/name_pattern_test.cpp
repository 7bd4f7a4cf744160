#include <match/name_pattern.hpp>

#include <QTest>

using orchard::match::NamePattern;

class NamePatternTest : public QObject {
    Q_OBJECT

private slots:
    void followsIbmsRules() {
        const char* const units = "CN=a,OU=Large,OU=Medium,OU=Small";
        const char* const domain = "CN=a,DC=eu,DC=acme,DC=com";
        const struct {
            const char* pattern;
            const char* name;
            bool matches;
            bool occurs;
        } cases[] = {{"CN=First", "CN=First,CN=Second,O=IBM", false, true},
                     {"CN=Second", "CN=First+CN=Second,O=IBM", false, true},
                     {"CN=Third", "CN=First,CN=Second,O=IBM", false, false},
                     {"O=IBM", "CN=First,CN=Second,O=IBM", true, true},
                     {"OU=Large, OU=Medium", units, true, true},
                     {"OU=*; OU=Medium", units, true, true},
                     {"OU=Medium", units, false, true},
                     {"OU=Large, OU=Small", units, false, true},
                     {"OU=Medium, OU=Large", units, false, true},
                     {"OU=*, OU=*, OU=*, OU=*", units, false, false},
                     {"DC=acme, DC=com", domain, false, true},
                     {"DC=eu, DC=acme", domain, true, true},
                     {"CN=a* , O=b", "CN=ab,O=b", true, true},
                     {"CN=a *", "CN=ab", false, false},
                     {"CN=\" a \"", "CN=\\ a\\ ", true, true},
                     {"CN=\"a,O=b\"", "CN=a,O=b", false, false},
                     {"E=a+b@c", "emailAddress=a\\+b@c", true, true},
                     {"CN=a+UID=b", "UID=b+CN=a", true, true},
                     {"SERIALNUMBER=a0b", "SERIALNUMBER=0A:0B", true, true},
                     {"SERIALNUMBER=00:94:*", "SERIALNUMBER=94:71", true, true},
                     {"SERIALNUMBER=0A*", "SERIALNUMBER=A0:0B", false, false},
                     {"SERIALNUMBER=*00:01", "SERIALNUMBER=11:01", false, false},
                     {"SERIALNUMBER=01", "serialNumber=01,CN=a,SERIALNUMBER=02", false, false},
                     {"SERIALNUMBER=02", "serialNumber=01,CN=a,SERIALNUMBER=02", true, true}};
        for (const auto& [pattern, name, matches, occurs] : cases) {
            QVERIFY2(NamePattern(pattern).matches(name) == matches, pattern);
            QVERIFY2(NamePattern(pattern).occursIn(name) == occurs, pattern);
        }
    }

    void refusesWhatNoCertificateCouldMatch() {
        for (const char* pattern : {"CN=a,CN=b", "ST=a,SP=b", "SERIALNUMBER=0x1F", "SERIALNUMBER=", "X=1", "CN=a*b"}) {
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, NamePattern(pattern).requireSatisfiable());
        }
    }

    void ranksFromTheMostSpecific() {
        const char* const patterns[] = {"SERIALNUMBER=01", "CN=a", "CN=abc*", "CN=a*", "CN=*abcd*", "CN=*",
                                        "OU=*,OU=*",       "OU=a", "O=a",     "C=GB",  "DNQ=a",     ""};
        for (std::size_t next = 1; next < std::size(patterns); ++next) {
            QVERIFY2(NamePattern(patterns[next - 1]).specificity() > NamePattern(patterns[next]).specificity(),
                     patterns[next]);
        }
    }
};

QTEST_GUILESS_MAIN(NamePatternTest)
#include "name_pattern_test.moc"
