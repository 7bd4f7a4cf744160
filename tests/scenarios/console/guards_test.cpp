// What the console's port refuses, and whom it lets do what.

#include "fixture.hpp"
#include <support/certificates.hpp>

#include <filesystem>

using namespace orchard;
using namespace orchard::test;

namespace {

const QJsonObject defineQueue{{"command", "DEFINE QLOCAL(MADE)"}};
const std::string post = "POST /api/command HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";

std::string postOf(const std::string& body) {
    return post + "Connection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

constexpr const char* loginsOn = "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(0)\n"
                                 "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)\n";

/// $0 is the command, and the rest its options. With logins on and then off, it prints the status that loopback
/// gets, and that which another address gets without TLS and with it.
constexpr const char* beyondLoopback =
    "ip link set lo up && ip address add 10.0.0.1/32 dev lo || exit 99\n"
    "coproc \"$0\" serve --bind 0.0.0.0 --http 8080 \"$@\"\n"
    "read -r _ <&\"${COPROC[0]}\" || exit 98\n"
    "ask() { for address in 127.0.0.1 10.0.0.1; do\n"
    "  exec 3<>/dev/tcp/$address/8080\n"
    "  printf 'GET /api/queues HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3\n"
    "  read -r _ status _ <&3; echo $status\n"
    "done\n"
    "printf 'GET /api/queues HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' |\n"
    "  openssl s_client -quiet -connect 10.0.0.1:8080 | sed -n '1s/.* \\([0-9]*\\) .*/\\1/p'; }\n"
    "ask; \"$0\" mqsc <<<\"ALTER QMGR CONNAUTH('')\" >&2; ask\n"
    "kill \"$COPROC_PID\"; wait";

} // namespace

class GuardsTest : public QObject {
    Q_OBJECT

private slots:
    void unknownHostNamesAreRefused() {
        Web web({"--http-host", "mq.example"});
        for (const char* known : {"localhost:80", "127.0.0.1", "[::1]:8080", "MQ.example:443"}) {
            web.host = known;
            VERIFY_STATUS(web.get("/"), 200);
        }
        for (const char* unknown : {"other.example", "localhost.other.example", "127.0.0.1.other.example:80"}) {
            web.host = unknown;
            for (const char* path : {"/", "/metrics", "/healthz", "/api/queues"}) {
                VERIFY_STATUS(web.get(path), 403);
            }
        }
        VERIFY_CONTAINS(web.get("/").body, "--http-host");
        VERIFY_STATUS(web.send("GET / HTTP/1.0\r\n\r\n"), 400);
    }

    void otherOriginsAreRefused() {
        const Web web;
        for (const char* line : {"Origin: http://other.example\r\n", "Origin: null\r\n",
                                 "Origin: http://localhost:81\r\n", "Sec-Fetch-Site: same-site\r\n"}) {
            VERIFY_STATUS(web.call("command", defineQueue, line), 403);
            VERIFY_STATUS(web.get("/api/queues", line), 403);
        }
        const std::string link = "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\n";
        VERIFY_STATUS(web.get("/", link), 200);
        VERIFY_STATUS(web.get("/api/queues", link), 403);
        // What a form or an image on another site could send, in a browser that says nothing of where it is.
        VERIFY_STATUS(web.get("/api/command?command=DEFINE%20QLOCAL(MADE)"), 405);
        VERIFY_STATUS(web.send("POST /api/command HTTP/1.0\r\nHost: localhost\r\nContent-Type: text/plain\r\n"
                               "Content-Length: 2\r\n\r\n{}"),
                      415);
        QCOMPARE(web.call("queues").column("name"), "");
        QVERIFY(web.call("command", defineQueue, "Origin: http://localhost\r\n").json()["ok"].toBool());
        VERIFY_CONTAINS(web.get("/").head, "default-src 'none'");
    }

    void requestsHaveLimits() {
        const Web web;
        VERIFY_STATUS(web.send(post + "Content-Length: 1048577\r\n\r\n"), 413);
        VERIFY_STATUS(web.send(postOf(std::string(2 << 20, ' '))), 413);
        VERIFY_STATUS(web.send(post + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"), 411);
        VERIFY_STATUS(web.send(post + "Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}"), 415);
        VERIFY_STATUS(web.send(post + "Content-Length: -1\r\n\r\n"), 400);
        VERIFY_STATUS(web.send(post + "Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}"), 400);
        VERIFY_STATUS(web.send("GET /" + std::string(100'000, 'a')), 431);
        std::string manyLines;
        std::string manyRanges = "Range: bytes=0-";
        for (int count = 0; count < 2600; ++count) {
            manyLines += "X-Filler: abcdefgh\r\n";
            manyRanges += ",0-";
        }
        VERIFY_STATUS(web.get("/", manyLines), 431);
        QCOMPARE(web.get("/", manyRanges + "\r\n").body, web.get("/").body);
        VERIFY_STATUS(web.send("nonsense\r\n\r\n"), 400);
        VERIFY_STATUS(web.get("/../CMakeLists.txt"), 404);

        for (const std::string& body : {std::string("{"), std::string("[]"), std::string(500'000, '[')}) {
            VERIFY_STATUS(web.send(postOf(body)), 400);
        }
        VERIFY_CONTAINS(web.call("command", {{"command", 7}}).body, "'command' must be a string");
        VERIFY_CONTAINS(web.call("queues", {{"limit", 201}}).body, "from 0 to 200");
        VERIFY_STATUS(web.call("queues", {{"sort", "colour"}}), 400);
        VERIFY_STATUS(web.call("messages", {{"queue", QString(49, 'Q')}}), 400);
        VERIFY_STATUS(web.get("/healthz"), 200);
    }

    void aRefusedBodyIsNotTakenForARequest() {
        const Web web;
        const std::string inner = postOf("{\"command\":\"DEFINE QLOCAL(MADE)\"}");
        const HttpAnswer answer = web.send(post + "Content-Length: 2000000\r\n\r\n" + inner);
        VERIFY_STATUS(answer, 413);
        VERIFY_CONTAINS(answer.head, "Connection: close");
        QCOMPARE(web.call("queues").column("name"), "");
    }

    void aMalformedHeadEndsTheConnection() {
        const Web web;
        const std::string inner = postOf("{\"command\":\"DEFINE QLOCAL(MADE)\"}");
        const std::string length = std::to_string(inner.size());
        for (const std::string& lines : Arguments{
                 "Content-Length : " + length, "Content-Length\t: " + length, " Content-Length: " + length,
                 "Content-Length:\r\n " + length, "Content-Length " + length, "Content-Length: " + length + "\nA: b",
                 "A: b\nContent-Length: " + length, "A: b\rContent-Length: " + length, "Content-Length: %30",
                 "Content-Length: +0", "Content-Length: -0", "Content-Length:", "Content-Length: 0, " + length,
                 std::string("Content-Length\0: ", 17) + length, "Transfer-Encoding : chunked", ": a"}) {
            const HttpAnswer answer =
                web.send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n" + lines + "\r\n\r\n" + inner);
            QVERIFY2(answer.status == 400 && answer.body.find("HTTP/1.1") == std::string::npos, lines.c_str());
        }
        QCOMPARE(web.call("queues").column("name"), "");
        // The body of a sound request is passed over, and the next request is served.
        const HttpAnswer both =
            web.send("GET /healthz HTTP/1.1\r\nHost: localhost\r\ncontent-length:\t3 \r\n\r\nabc" + inner);
        VERIFY_STATUS(both, 200);
        QCOMPARE(web.call("queues").column("name"), "MADE");
    }

    void gzipIsUsedOnlyWhenItIsAccepted() {
        const Web web;
        const std::string plain = web.get("/").body;
        for (const std::string codings : {"gzip", "br, GZIP;q=0.5", "identity;q=0, gzip"}) {
            const HttpAnswer answer = web.get("/", "Accept-Encoding: " + codings + "\r\n");
            VERIFY_CONTAINS(answer.head, "Content-Encoding: gzip");
            const TemporaryFolder folder;
            VERIFY_PRINTS(run({{"gzip", "-dc", folder.write("page.gz", answer.body)}}), plain);
        }
        for (const std::string codings : {"gzip;q=0", "br, gzip ; q=0.000", "notgzip", "identity"}) {
            QCOMPARE(web.get("/", "Accept-Encoding: " + codings + "\r\n").body, plain);
        }
    }

    void headAndExpectFollowTheProtocol() {
        const Web web;
        const HttpAnswer head = web.send("HEAD /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n");
        VERIFY_CONTAINS(head.head, "Content-Length: 3\r\n");
        QCOMPARE(head.body, "");
        const HttpAnswer interim = web.call("queues", {}, "Expect: 100-continue\r\n");
        VERIFY_STATUS(interim, 100);
        QVERIFY(interim.body.starts_with("HTTP/1.1 200 OK\r\n"));
    }

    void aClientThatClosesItsOutputIsAnswered() {
        Web web;
        const std::string whole = web.get("/lib/chart.min.js").body;
        web.closesOutput = true;
        QCOMPARE(web.get("/lib/chart.min.js").body, whole);
    }

    void aClientThatLeavesEarlyIsNotLogged() {
        Web web;
        for (int count = 0; count < 50; ++count) {
            web.connect().write("GET /lib/chart.min.js HTTP/1.1\r\nHost: localhost\r\n\r\n");
        }
        VERIFY_STATUS(web.get("/healthz"), 200);
        const Outcome outcome = web.broker.stop();
        QVERIFY2(outcome.err.find("QIODevice") == std::string::npos, outcome.err.c_str());
    }

    void clientCertificatesAreVerifiedAndNamed() {
        const TemporaryFolder folder;
        const Certificate issuer(folder, "ca", {});
        const Certificate own(folder, "tls", {.issuer = &issuer});
        const Certificate known(folder, "known", {.issuer = &issuer, .serial = 0xCD01});
        const Certificate other(folder, "other", {.issuer = &issuer});
        const Certificate expired(folder, "expired", {.issuer = &issuer, .daysLeft = -1});
        const Certificate stranger(folder, "stranger", {});
        Web web;
        web.mqsc("ALTER QMGR SSLKEYR('" + folder.path() +
                 "')\n"
                 "DEFINE CHANNEL(SYSTEM.HTTP.SVRCONN) CHLTYPE(SVRCONN) SSLCIPH(ECDHE_ECDSA_AES_256_GCM_SHA384) "
                 "SSLPEER('SERIALNUMBER=CD:01,CN=known')");
        const auto callWith = [&](const Certificate& client, int version = net::tls12) {
            web.tls = {.trustedFile = issuer.file,
                       .certificateFile = client.file,
                       .keyFile = client.keyFile,
                       .highestVersion = version};
            return web.call("queues");
        };
        VERIFY_STATUS(callWith(known), 200);
        VERIFY_STATUS(callWith(known, net::tls13), 403);
        VERIFY_STATUS(callWith(other), 403);
        for (const HttpAnswer& answer : {callWith(expired), callWith(stranger), callWith(stranger, net::tls13)}) {
            VERIFY_STATUS(answer, 403);
            QCOMPARE(answer.body, "the client's certificate is not trusted\n");
        }
    }

    void noLongValueOverflowsASmallStack() {
        const TemporaryFolder folder;
        const std::string program = folder.write("orchard", "#!/bin/sh\nulimit -s 512\nexec '" +
                                                                orchardCommand({}).arguments.front() + "' \"$@\"\n");
        std::filesystem::permissions(program, std::filesystem::perms::owner_all);
        const Web web({}, program);
        const std::string zeros(8100, '0');
        for (const std::string start :
             {"Range: bytes=", "rAnGe: bytes=", "Accept-Encoding: ", "Connection: ", "Expect: ",
              "Content-Type: multipart/form-data; boundary=", "If-None-Match: "}) {
            VERIFY_STATUS(web.get("/healthz", start + zeros + "-\r\n"), 200);
        }
        VERIFY_STATUS(web.get("/healthz?" + zeros), 200);
        VERIFY_STATUS(web.get("/" + zeros), 404);
    }

    void stalledBrowsersHoldNothingUp() {
        Web web({"--dev"});
        std::vector<net::Stream> stalled;
        for (int count = 0; count < 100; ++count) {
            stalled.push_back(web.connect());
            stalled.back().write(count % 2 == 0 ? "GET / HT" : post + "Content-Length: 9\r\n\r\n{");
        }
        VERIFY_STATUS(web.get("/healthz"), 200);
        VERIFY_EXIT(run(web.broker.client({"send", "queue:///DEV.QUEUE.1", "through"})), 0);
        VERIFY_PRINTS(run(web.broker.client({"receive", "queue:///DEV.QUEUE.1", "--count", "1"})), "through\n");
        VERIFY_EXIT(web.broker.stop(), 0);
    }

    void badOptionsAreRefused() {
        const TemporaryFolder folder;
        const auto serve = [&folder](Arguments more) {
            more.insert(more.begin(), {"serve", "OPTIONS", "--port", "0", "--data", folder.path("data")});
            return runOrchard(more);
        };
        VERIFY_EXIT(serve({"--http", "65536"}), 2);
        VERIFY_EXIT(serve({"--http-host", "mq.example"}), 2);
        VERIFY_REFUSED(serve({"--http", "0", "--http-host", "mq.example:80"}), 2, "--http-host");
        const Web web;
        const Outcome taken = serve({"--http", std::to_string(web.port)});
        VERIFY_EXIT(taken, 1);
        VERIFY_CONTAINS(taken.err, std::to_string(web.port));
        QCOMPARE(taken.out, "");
    }

    void onlyLoopbackGetsInWithoutAuthenticationAndTls() {
        if (run({{"unshare", "-rn", "true"}}).exitCode != 0) {
            QSKIP("this machine does not allow a network namespace");
        }
        const TemporaryFolder folder;
        const Certificate own(folder, "tls", {});
        const std::string script = folder.write("on.mqsc", loginsOn + ("ALTER QMGR SSLKEYR('" + folder.path() + "')"));
        Command command{{"unshare", "-rn", "bash", "-c", beyondLoopback, orchardCommand({}).arguments.front(), "--data",
                         folder.path("data"), "--mqsc", script}};
        VERIFY_PRINTS(run(command), "401\n403\n401\n200\n403\n403\n");
        command.arguments.emplace_back("--insecure");
        VERIFY_PRINTS(run(command), "401\n401\n401\n200\n200\n200\n");
    }

    void loginsFollowTheQueueManagersRules() {
        Web web;
        web.addUser("ann", "pass:word", "mqm");
        web.mqsc(loginsOn);
        VERIFY_STATUS(web.get("/"), 200);
        VERIFY_STATUS(web.get("/healthz"), 200);
        VERIFY_STATUS(web.call("command", defineQueue), 401);
        VERIFY_CONTAINS(web.get("/metrics").head, "WWW-Authenticate: Basic");
        VERIFY_STATUS(web.call("login", {{"user", "ann"}, {"password", "guess"}}), 401);
        for (const std::string& wrong : Arguments{basic("mqm", ""), "Basic !", "Bearer 00", "Digest x"}) {
            web.authorization = wrong;
            VERIFY_STATUS(web.get("/metrics"), 401);
        }
        web.authorization = basic("ann", "pass:word");
        VERIFY_STATUS(web.get("/metrics"), 200);

        const auto logIn = [&web] {
            const HttpAnswer answer = web.call("login", {{"user", "ann"}, {"password", "pass:word"}});
            web.authorization = "Bearer " + answer.json()["token"].toString().toStdString();
            return web.call("session").json()["user"].toString();
        };
        QCOMPARE(logIn(), "ann");
        VERIFY_STATUS(web.call("logout"), 200);
        VERIFY_STATUS(web.call("session"), 401);

        QCOMPARE(logIn(), "ann");
        const std::string rule = "SET CHLAUTH('SYSTEM.HTTP.SVRCONN') TYPE(BLOCKUSER) USERLIST('ann')";
        web.mqsc(rule);
        VERIFY_STATUS(web.call("session"), 401);
        web.mqsc(rule + " ACTION(REMOVE)");

        QCOMPARE(logIn(), "ann");
        VERIFY_EXIT(runOrchard({"user", "password", "ann", "--qmgr", web.name}, "another\n"), 0);
        VERIFY_STATUS(web.call("session"), 401);
        const std::string log = web.broker.process().err();
        QVERIFY(log.find("pass:word") == std::string::npos && log.find("guess") == std::string::npos);
    }

    void aPasswordThatWasNotCheckedGivesNoToken() {
        const Web web;
        const HttpAnswer answer = web.call("login", {{"user", "mqm"}, {"password", "anything"}});
        VERIFY_STATUS(answer, 200);
        QCOMPARE(answer.json()["token"], "");
    }

    void aUserHasOnlyItsAuthority() {
        Web web;
        web.addUser("bob", "secret", "apps");
        web.mqsc("DEFINE QLOCAL(OPEN)\nDEFINE QLOCAL(CLOSED)\n"
                 "DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')\nDEFINE TOPIC(PAY) TOPICSTR('Price/Pay')\n"
                 "DEFINE SUB(APPLES) TOPICSTR('Price/Fruit/Apples') DEST(OPEN)\n"
                 "DEFINE SUB(WAGES) TOPICSTR('Price/Pay/#') DEST(CLOSED)\n"
                 "SET AUTHREC OBJTYPE(QMGR) GROUP('apps') AUTHADD(CONNECT)\n"
                 "SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(DSP)\n"
                 "SET AUTHREC PROFILE(FRUIT) OBJTYPE(TOPIC) GROUP('apps') AUTHADD(DSP)\n");
        const QString wages = web.call("subscriptions", {{"filter", "wages"}}).column("id");
        const QJsonObject othersTap{{"id", web.call("subscribe", {{"topic", "Price/Pay"}}).json()["id"].toString()}};
        web.mqsc(loginsOn);
        web.authorization = basic("bob", "secret");
        VERIFY_CONTAINS(web.call("queues").body, "may not put to SYSTEM.ADMIN.COMMAND.QUEUE");
        web.mqsc("SET AUTHREC PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT)");

        QCOMPARE(web.call("queues", {{"system", true}}).column("name"), "OPEN");
        QCOMPARE(web.call("subscriptions").column("name"), "APPLES");
        QCOMPARE(web.call("objects", {{"type", "TOPIC"}, {"system", true}}).column("name"), "FRUIT");
        QCOMPARE(web.call("channels", {{"system", true}}).column("CHANNEL"), "");
        QCOMPARE(web.call("topics").column("topic"), "Price");
        QCOMPARE(web.call("topics", {{"parent", "Price"}}).column("topic"), "Price/Fruit");
        QCOMPARE(web.call("topics", {{"filter", "price"}}).column("topic"), "Price/Fruit Price/Fruit/Apples");
        const std::pair<const char*, QJsonObject> forbidden[] = {{"overview", {}},
                                                                 {"connections", {}},
                                                                 {"network", {}},
                                                                 {"queue", {{"name", "CLOSED"}}},
                                                                 {"topic", {{"topic", "Price/Pay"}}},
                                                                 {"subscription", {{"id", wages}}},
                                                                 {"messages", {{"queue", "OPEN"}}},
                                                                 {"publish", {{"queue", "OPEN"}, {"body", ""}}},
                                                                 {"publish", {{"topic", "Price/Fruit"}, {"body", ""}}},
                                                                 {"subscribe", {{"topic", "Price/Fruit"}}}};
        for (const auto& [operation, arguments] : forbidden) {
            VERIFY_STATUS(web.call(operation, arguments), 403);
        }
        VERIFY_STATUS(web.call("receive", othersTap), 404);
        QCOMPARE(web.call("command", defineQueue).json()["reason"], 2035);
        VERIFY_CONTAINS(web.call("script", {{"script", "DELETE QLOCAL(OPEN)"}}).body, "DLT authority");

        VERIFY_STATUS(web.get("/metrics"), 403);
        web.mqsc("SET AUTHREC OBJTYPE(QMGR) GROUP('apps') AUTHADD(DSP)");
        const std::string metrics = web.get("/metrics").body;
        VERIFY_CONTAINS(metrics, "OPEN");
        VERIFY_CONTAINS(metrics, "APPLES");
        QVERIFY(metrics.find("CLOSED") == std::string::npos && metrics.find("WAGES") == std::string::npos);
    }

    void tlsIsOfferedAndCanBeRequired() {
        const TemporaryFolder folder;
        const Certificate issuer(folder, "ca", {});
        const Certificate own(folder, "tls", {.issuer = &issuer});
        const Certificate client(folder, "browser", {.issuer = &issuer});
        const net::TlsSettings trusting{.trustedFile = issuer.file};
        Web web;
        web.tls = trusting;
        QVERIFY_THROWS_EXCEPTION(net::TlsError, web.get("/"));
        web.mqsc("ALTER QMGR SSLKEYR('" + folder.path() + "')");
        VERIFY_CONTAINS(web.get("/lib/chart.min.js").body, "Chart.js");
        VERIFY_STATUS(web.call("queues", {}, "Origin: https://localhost\r\n"), 200);
        VERIFY_STATUS(web.call("queues", {}, "Origin: http://localhost\r\n"), 403);

        web.mqsc("DEFINE CHANNEL(SYSTEM.HTTP.SVRCONN) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER)");
        VERIFY_CONTAINS(web.call("queues").body, "requires a client certificate");
        web.tls = {.trustedFile = issuer.file, .certificateFile = client.file, .keyFile = client.keyFile};
        VERIFY_STATUS(web.call("queues"), 200);
        web.tls.reset();
        VERIFY_CONTAINS(web.get("/").body, "use https");
        VERIFY_STATUS(web.get("/metrics"), 403);
        VERIFY_STATUS(web.call("login", {{"user", "a"}, {"password", "b"}}), 403);
        VERIFY_STATUS(web.get("/healthz"), 200);
    }
};

QTEST_GUILESS_MAIN(GuardsTest)
#include "guards_test.moc"
