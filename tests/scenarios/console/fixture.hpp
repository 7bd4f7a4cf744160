#pragma once

#include <net/tls.hpp>
#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <QJsonArray>
#include <QJsonObject>

namespace orchard::test {

struct HttpAnswer {
    /// 0 if the connection ended without one.
    int status = 0;
    std::string head;
    std::string body;

    QJsonObject json() const;
    QJsonArray rows() const { return json()["rows"].toArray(); }
    /// One member of each row, joined by blanks.
    QString column(const char* member) const;
};

/// `orchard serve --http`, and a client of it that sends just what it is told to.
class Web {
public:
    explicit Web(Arguments serveArguments = {}, std::string program = {});

    void restart();
    net::Stream connect() const;
    /// Sends these bytes on a new connection, and reads until that ends.
    HttpAnswer send(std::string_view bytes) const;
    /// `lines` are further header lines, each with its line end.
    HttpAnswer get(const std::string& target, const std::string& lines = {}) const;
    HttpAnswer call(const std::string& operation, const QJsonObject& arguments = {},
                    const std::string& lines = {}) const;

    /// As the owner, on the local socket, which needs no login. Throws if a command fails.
    std::string mqsc(std::string_view script) const;
    void addUser(const std::string& name, const std::string& password, const std::string& group) const;

    const std::string name;
    BrokerProcess broker;
    std::uint16_t port = 0;
    /// These apply to the requests that follow.
    std::string host = "localhost";
    std::string authorization;
    std::optional<net::TlsSettings> tls;
    bool closesOutput = false;

private:
    void findPort();
    std::string head(const std::string& start, const std::string& lines) const;
};

std::string basic(const std::string& user, const std::string& password);

} // namespace orchard::test

#define VERIFY_STATUS(answer, code)                                                                                    \
    do {                                                                                                               \
        const orchard::test::HttpAnswer checkedAnswer = (answer);                                                      \
        QVERIFY2(checkedAnswer.status == (code), (checkedAnswer.head + checkedAnswer.body.substr(0, 500)).c_str());    \
    } while (false)
