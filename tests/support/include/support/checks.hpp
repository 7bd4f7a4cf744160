#pragma once

#include "support/process.hpp"

#include <QTest>

/// Qt Test checks that show a process's output when they fail.

#define VERIFY_EXIT(outcome, code)                                                                                     \
    do {                                                                                                               \
        const orchard::test::Outcome checkedOutcome = (outcome);                                                       \
        QVERIFY2(checkedOutcome.exitCode == (code), checkedOutcome.describe().c_str());                                \
    } while (false)

/// It exits with 0, and its standard output is exactly `text`.
#define VERIFY_PRINTS(outcome, text)                                                                                   \
    do {                                                                                                               \
        const orchard::test::Outcome printingOutcome = (outcome);                                                      \
        VERIFY_EXIT(printingOutcome, 0);                                                                               \
        QCOMPARE(QByteArray::fromStdString(printingOutcome.out), QByteArray::fromStdString(text));                     \
    } while (false)

/// It exits with `code`, and its standard error is one line that holds each of the texts.
#define VERIFY_REFUSED(outcome, code, ...)                                                                             \
    do {                                                                                                               \
        const orchard::test::Outcome refusedOutcome = (outcome);                                                       \
        VERIFY_EXIT(refusedOutcome, code);                                                                             \
        QVERIFY2(orchard::test::splitLines(refusedOutcome.err).size() == 1, refusedOutcome.err.c_str());               \
        for (const std::string& expectedText : std::initializer_list<std::string>{__VA_ARGS__}) {                      \
            VERIFY_CONTAINS(refusedOutcome.err, expectedText);                                                         \
        }                                                                                                              \
    } while (false)

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string searchedText = (text);                                                                       \
        QVERIFY2(searchedText.find(part) != std::string::npos,                                                         \
                 ("no '" + std::string{part} + "' in: " + searchedText).c_str());                                      \
    } while (false)

/// Waits for the line with which receivers announce that they are attached.
#define VERIFY_LISTENING(process) QVERIFY2((process).waitForErr("listening"), (process).err().c_str())
