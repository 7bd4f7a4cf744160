#pragma once

#include "../client/fixture.hpp"

#include <server/passwords.hpp>

/// The command that makes a user whose password is `NAME-secret`.
inline std::string userCommand(const std::string& name, const std::string& group = {}) {
    const auto hash = orchard::server::hashPassword(name + "-secret", orchard::core::PasswordHash::fewestRounds);
    return "SET USER('" + name + "') GROUPS('" + group + "') PWHASH('" + hash.text() + "')\n";
}

/// The text of the exception with which an action fails; `ok` if it does not.
inline std::string outcomeOf(const std::function<void()>& action) {
    try {
        action();
        return "ok";
    } catch (const jms::JMSException& error) {
        return error.what();
    }
}

inline std::string connecting(const jms::ConnectionFactory& factory) {
    return outcomeOf([&] { factory.createConnection().createSession(); });
}

#define VERIFY_HAS(text, words)                                                                                        \
    do {                                                                                                               \
        const std::string whole = (text);                                                                              \
        QVERIFY2(whole.find(words) != std::string::npos, whole.c_str());                                               \
    } while (false)
