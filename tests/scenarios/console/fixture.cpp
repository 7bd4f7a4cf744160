#include "fixture.hpp"

#include <QJsonDocument>

#include <array>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace orchard::test {
namespace {

/// The local socket goes by the name, and other tests run at the same time.
std::string uniqueName() {
    static int count = 0;
    return "WEB" + std::to_string(getpid()) + '.' + std::to_string(++count);
}

Arguments withHttp(const std::string& name, Arguments arguments) {
    arguments.insert(arguments.begin(), {name, "--http", "0"});
    return arguments;
}

void await(const net::Stream& stream, short event) {
    pollfd watched{stream.descriptor(), event, 0};
    if (::poll(&watched, 1, static_cast<int>(patience.count())) == 0) {
        throw std::logic_error("the console neither answers nor closes");
    }
}

std::string succeeded(const Outcome& outcome) {
    if (outcome.exitCode != 0) {
        throw std::runtime_error(outcome.describe());
    }
    return outcome.out;
}

} // namespace

QJsonObject HttpAnswer::json() const {
    return QJsonDocument::fromJson(QByteArray::fromStdString(body)).object();
}

QString HttpAnswer::column(const char* member) const {
    QStringList values;
    for (const auto& row : rows()) {
        values << row.toObject().value(member).toVariant().toString();
    }
    return status == 200 ? values.join(' ') : QString::fromStdString(body);
}

Web::Web(Arguments serveArguments, std::string program)
    : name(uniqueName()), broker(withHttp(name, std::move(serveArguments)), std::move(program)) {
    findPort();
}

void Web::findPort() {
    const std::string start = "the console is at http://127.0.0.1:";
    if (!broker.process().waitForErr(start)) {
        throw std::runtime_error(broker.process().err());
    }
    const std::string log = broker.process().err();
    port = static_cast<std::uint16_t>(std::stoi(log.substr(log.find(start) + start.size())));
}

void Web::restart() {
    broker.restart();
    findPort();
}

net::Stream Web::connect() const {
    const net::Deadline deadline = std::chrono::steady_clock::now() + patience;
    net::Stream stream(net::connectTcp({"127.0.0.1", port}, deadline));
    if (tls) {
        stream.connectTls({net::TlsContext::Role::Client, *tls}, "localhost", deadline);
    }
    return stream;
}

HttpAnswer Web::send(std::string_view bytes) const {
    net::Stream stream = connect();
    std::string text;
    try {
        for (; !bytes.empty(); bytes.remove_prefix(stream.write(bytes))) {
            await(stream, POLLOUT);
        }
        if (closesOutput) {
            ::shutdown(stream.descriptor(), SHUT_WR);
        }
        for (std::array<char, 65536> buffer{};;) {
            const std::size_t count = stream.read(buffer);
            text.append(buffer.data(), count);
            if (count == 0) {
                await(stream, POLLIN);
            }
        }
    } catch (const net::NetworkError&) {
        const std::size_t end = text.find("\r\n\r\n");
        return end == std::string::npos
                   ? HttpAnswer()
                   : HttpAnswer{std::stoi(text.substr(9, 3)), text.substr(0, end + 2), text.substr(end + 4)};
    }
}

std::string Web::head(const std::string& start, const std::string& lines) const {
    return start + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n" +
           (authorization.empty() ? "" : "Authorization: " + authorization + "\r\n") + lines + "\r\n";
}

HttpAnswer Web::get(const std::string& target, const std::string& lines) const {
    return send(head("GET " + target, lines));
}

HttpAnswer Web::call(const std::string& operation, const QJsonObject& arguments, const std::string& lines) const {
    const std::string body = QJsonDocument(arguments).toJson(QJsonDocument::Compact).toStdString();
    const std::string framing = "Content-Type: application/json\r\nContent-Length: " + std::to_string(body.size());
    return send(head("POST /api/" + operation, framing + "\r\n" + lines) + body);
}

std::string Web::mqsc(std::string_view script) const {
    return succeeded(runOrchard({"mqsc", name}, script));
}

void Web::addUser(const std::string& user, const std::string& password, const std::string& group) const {
    succeeded(runOrchard({"user", "add", user, "--group", group, "--qmgr", name}, password + '\n'));
}

std::string basic(const std::string& user, const std::string& password) {
    return "Basic " + QByteArray::fromStdString(user + ':' + password).toBase64().toStdString();
}

} // namespace orchard::test
