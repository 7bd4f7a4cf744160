// Runs each JSON directory and MQSC script of the manual, and follows its links.
#include "manual.hpp"

#include <support/certificates.hpp>
#include <support/checks.hpp>
#include <support/proxy.hpp>

#include <orchard/broker.hpp>

using namespace orchard::test;

namespace {

void addRows(const QString& language) {
    QTest::addColumn<QString>("text");
    const QList<Block> blocks = blocksIn(language);
    QVERIFY(!blocks.isEmpty());
    for (const Block& block : blocks) {
        QTest::newRow(qPrintable(block.name)) << block.text;
    }
}

QStringList anchorsOf(const QString& page) {
    QStringList anchors;
    for (const QRegularExpressionMatch& heading : QRegularExpression{"(?m)^#+ (.*)$"}.globalMatch(page)) {
        anchors << heading.captured(1).toLower().remove(QRegularExpression{"[^a-z0-9_ -]"}).replace(' ', '-');
    }
    return anchors;
}

} // namespace

class SettingsTest : public QObject {
    Q_OBJECT

    /// The files that the examples name are in the test's folder instead.
    std::string localised(QString text) const {
        return text.replace("SSLKEYR('tls')", "SSLKEYR('" + QString::fromStdString(folder_.path()) + "')")
            .replace("tls/tls.crt", "ca.crt")
            .toStdString();
    }

    TemporaryFolder folder_;

private slots:
    void initTestCase() {
        const Certificate authority{folder_, "ca", {}};
        const Certificate server{folder_, "tls", {.issuer = &authority}};
        folder_.write("pricing.password", "secret");
    }

    void eachDirectoryResolves_data() { addRows("json"); }

    void eachDirectoryResolves() {
        QFETCH(QString, text);
        Command check = orchardCommand({"directory", "check"});
        // One without types is an overlay for the first of its page.
        if (!text.contains("type")) {
            const QString first = QString{QTest::currentDataTag()}.section('-', 0, -2) + "-1";
            check.arguments.push_back(folder_.write("base.json", blockOf("json", first)));
        }
        check.arguments.push_back(folder_.write("directory.json", localised(text)));
        VERIFY_EXIT(run(check), 0);
    }

    void eachScriptRuns_data() { addRows("mqsc"); }

    void eachScriptRuns() {
        QFETCH(QString, text);
        // A comment such as "* On QM2" starts the part for another queue manager.
        for (QString part : text.split(QRegularExpression{"(?m)^[*] On (?=QM[0-9]$)"}, Qt::SkipEmptyParts)) {
            const QString name = part.startsWith("QM") ? part.left(3) : "QM1";
            orchard::EmbeddedBroker broker{{.name = name.toStdString()}};
            const orchard::jms::Topic sales{"sales/apples"};
            broker.connectionFactory()
                .createContext()
                .createProducer()
                .setPublishOptions({.retain = true})
                .send(sales, "1");
            // Channels lead to a port of the test's own, where nobody answers.
            Proxy partner{broker.port()};
            partner.setRefusing(true);
            part.replace(QRegularExpression{"CONNAME[(]'[^']*'[)]"},
                         QString{"CONNAME('127.0.0.1(%1)')"}.arg(partner.port()));
            try {
                broker.runMqsc(localised(part.startsWith("QM") ? part.mid(3) : part));
            } catch (const orchard::jms::JMSException& error) {
                QFAIL(error.what());
            }
        }
    }

    void noScriptLacksItsLabel() {
        for (const Block& block : blocksIn("")) {
            QVERIFY2(!block.text.contains(QRegularExpression{"(?m)^(ALTER|DEFINE|DELETE|DISPLAY|SET) "}),
                     qPrintable(block.name));
        }
    }

    void thePageOfOptionsIsCurrent() {
        QVERIFY2(readSource("docs/reference/options.md").toStdString() == orchard::test::runOrchard({"reference"}).out,
                 "run: orchard reference > docs/reference/options.md");
    }

    void eachLinkLeadsSomewhere() {
        const QRegularExpression link{"\\]\\(([^:#)]*)(?:#([^)]*))?\\)"};
        for (const QFileInfo& page : pages()) {
            for (const QRegularExpressionMatch& match : link.globalMatch(readSource(page.filePath()))) {
                const QString target =
                    match.captured(1).isEmpty() ? page.filePath() : page.dir().filePath(match.captured(1));
                QVERIFY2(QFile::exists(target) &&
                             (match.captured(2).isEmpty() || anchorsOf(readSource(target)).contains(match.captured(2))),
                         qPrintable(page.fileName() + ": " + match.captured()));
            }
            QVERIFY2(page.baseName() == "README" || readSource("README.md").contains('/' + page.fileName()),
                     qPrintable("the README does not list " + page.fileName()));
        }
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
