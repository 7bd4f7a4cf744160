#include "scratch.hpp"

#include <support/process.hpp>

using orchard::test::Outcome;
using orchard::test::runOrchard;

class CommandTest : public QObject {
    Q_OBJECT

private slots:
    void whatImportPrintsPassesCheckAndIsShown() {
        const Scratch scratch;
        const Outcome imported =
            runOrchard({"directory", "import", scratch.write("s", "def xacf(cf) port(7) bsub(Q)")});
        QCOMPARE(imported.exitCode, 0);
        VERIFY_HOLDS(imported.err.c_str(), "no XA");

        const std::string base = scratch.write("d.json", imported.out.c_str());
        const Outcome checked = runOrchard({"directory", "check", base});
        QCOMPARE(checked.exitCode, 0);
        VERIFY_HOLDS(checked.out.c_str(), "BROKERSUBQ has no effect");

        const Outcome shown =
            runOrchard({"directory", "show", base, scratch.write("o.json", json("{'cf': {'PORT': 8}}"))});
        VERIFY_HOLDS(shown.out.c_str(), "\"PORT\": 8");
    }

    void aMistakeExitsWithOneAndBadUsageWithTwo() {
        const Scratch scratch;
        const Outcome checked =
            runOrchard({"directory", "check", scratch.write("d.json", json("{'a': {'type': 'X'}}"))});
        QCOMPARE(checked.exitCode, 1);
        QCOMPARE(checked.out, "");
        VERIFY_HOLDS(checked.err.c_str(), "d.json:1: 'a'");
        QCOMPARE(runOrchard({"directory", "check"}).exitCode, 2);
    }

    void schemaPrintsTheSchema() {
        QCOMPARE(runOrchard({"directory", "schema"}).out, orchard::jndi::directorySchema());
    }
};

QTEST_GUILESS_MAIN(CommandTest)
#include "command_test.moc"
