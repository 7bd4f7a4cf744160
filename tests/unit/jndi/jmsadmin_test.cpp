// The importer on files that IBM's JMSAdmin wrote, beside the scripts that it wrote them from.

#include "scratch.hpp"

#include <QRegularExpression>

using namespace orchard::jms;
using namespace orchard::jndi;

namespace {

Report importOf(const QString& file) {
    return importDirectory(ORCHARD_FIXTURES "/" + file.toStdString());
}

/// Without their places, and sorted.
QStringList notesOf(const Report& report) {
    QStringList notes;
    for (const std::string& note : report.notes) {
        notes << QString::fromStdString(note).remove(QRegularExpression{"^.*?:\\d+: "});
    }
    notes.sort();
    return notes;
}

} // namespace

class JmsAdminTest : public QObject {
    Q_OBJECT

private slots:
    void aFileGivesWhatItsScriptGives_data() {
        QTest::addColumn<QStringList>("subjects");
        QTest::newRow("factory") << QStringList{"BALAPPTYPE", "BALOPTIONS", "BALTIMEOUT", "CERTVALPO", "USERAUTHMQCSP"};
        QTest::newRow("addresses") << QStringList{"has no XA"};
        QTest::newRow("destinations") << QStringList{"BROKERPUBQ", "BROKERPUBQ", "BROKERPUBQ"};
    }
    void aFileGivesWhatItsScriptGives() {
        QFETCH(QStringList, subjects);
        const QString name = QTest::currentDataTag();
        const Report file = importOf(name + ".bindings"), script = importOf(name + ".scp");
        QCOMPARE(file.output.c_str(), script.output.c_str());
        const QStringList notes = notesOf(file);
        QCOMPARE(notes, notesOf(script));
        QCOMPARE(notes.size(), subjects.size());
        for (qsizetype i = 0; i < notes.size(); ++i) {
            VERIFY_HOLDS(notes[i], subjects[i]);
        }
    }

    void aFactoryKeepsJavasDefaultForAsyncExceptions() {
        const Scratch scratch;
        const Report script = importDirectory(
            scratch.write("s.scp", "DEFINE CF(a) COMPMSG(LZ4FAST) VERSION(7)\nDEFINE CF(b) ASYNCEXCEPTION(ALL)"));
        const InitialContext directory{scratch.write("d.json", script.output.c_str())};
        QCOMPARE(directory.lookup<ConnectionFactory>("a").getProperty("COMPMSG"), "LZ4FAST");
        QCOMPARE(directory.lookup<ConnectionFactory>("a").getProperty("ASYNCEXCEPTION"),
                 "ASYNC_EXCEPTIONS_CONNECTIONBROKEN");
        QCOMPARE(directory.lookup<ConnectionFactory>("b").getProperty("ASYNCEXCEPTION"), "ASYNC_EXCEPTIONS_ALL");
    }

    void aTopicKeepsItsAnchor() {
        const Scratch scratch;
        const InitialContext directory{scratch.write("d.json", importOf("destinations.bindings").output.c_str())};
        const auto topic = directory.lookup<Topic>("topic");
        QCOMPARE(topic.getTopicName(), "Äpfel/*");
        QCOMPARE(topic.getProperty("BROKERPUBQ"), "FRUIT");
        QCOMPARE(topic.getProperty("BROKERPUBQMGR"), "BROKER");
        QVERIFY(directory.lookup<Topic>("unanchored").isPropertySet("BROKERPUBQ"));
    }

    void aTopicKeepsItsWildcardsWhateverItsFactorys() {
        const Scratch scratch;
        const InitialContext directory{scratch.write("d.json", importOf("factory.bindings").output.c_str())};
        QCOMPARE(directory.lookup<ConnectionFactory>("all").getProperty("WILDCARDFORMAT"), "CHAR_ONLY");
        const auto topic = directory.lookup<Topic>("plain");
        QVERIFY(topic.isPropertySet("WILDCARDFORMAT") && !topic.isPropertySet("BROKERPUBQ"));
        QCOMPARE(topic.getProperty("WILDCARDFORMAT"), "TOPIC_ONLY");
    }
};

QTEST_GUILESS_MAIN(JmsAdminTest)
#include "jmsadmin_test.moc"
