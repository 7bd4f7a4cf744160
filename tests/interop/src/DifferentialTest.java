import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Orchard's client sends a standard queue manager what IBM's JMS client sends, and receives the same.
 * -Dscenario=PATTERN runs some of scenarios.txt, and -Dtraces=FOLDER writes what each side did. -Dagainst=ibm compares
 * IBM's client with itself, which shows whether a scenario always makes the same requests.
 */
class DifferentialTest {
    private static final String CCDT = """
        {"channel": [{"name": "%s", "type": "clientConnection",
          "clientConnection": {"connection": [{"host": "%s", "port": %d}], "queueManager": "%s"}}]}""";

    @TempDir static Path folder;
    /** Each side has its own, so that both meet the same state under the same names. */
    private static final Map<String, Broker> brokers = new HashMap<>();
    private static SSLContext tls;

    static List<Scenario> scenarios() throws Exception {
        return Scenario.all().stream()
            .filter(each -> each.name().matches(System.getProperty("scenario", ".*"))).toList();
    }

    @BeforeAll
    static void startBrokers() throws Exception {
        String objects = scenarios().stream().flatMap(each -> each.definitions().stream())
            .collect(Collectors.joining("\n", Fixture.OBJECTS, "\n"));
        for (String side : List.of("ibm", "orchard")) {
            brokers.put(side, new Broker(folder.resolve(side), objects, Map.of(), "--standard"));
        }
        if (scenarios().stream().anyMatch(Scenario::usesTls)) {
            tls = makeTls();
        }
    }

    @AfterAll
    static void stopBrokers() {
        brokers.values().forEach(Broker::close);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scenarios")
    void bothClientsMakeTheSameRequests(Scenario scenario) throws Exception {
        List<String> faults = new ArrayList<>();
        List<Request> ibm = play(scenario, "ibm", new JavaInterpreter(tls), faults);
        boolean isAgainstItself = "ibm".equals(System.getProperty("against"));
        List<Request> orchard =
            play(scenario, "orchard", isAgainstItself ? new JavaInterpreter(tls) : new CppInterpreter(), faults);
        faults.addAll(new Comparison(scenario.name()).differences(ibm, orchard));
        assertTrue(faults.isEmpty(), () -> scenario + "\n" + String.join("\n", faults) + "\n");
    }

    @Test
    void oneChangedBitOrOneMissingRequestIsADifference() throws Exception {
        List<Request> requests = sample();
        Comparison comparison = new Comparison("any");
        assertEquals(List.of(), comparison.differences(requests, requests));
        Request close = requests.stream().filter(request -> request.type().equals("MQCLOSE")).findFirst().orElseThrow();
        List<Request> changed = new ArrayList<>(requests);
        changed.set(requests.indexOf(close), withBitChanged(close, close.parts().get(0).bytes().length - 4));
        assertEquals(List.of("1.1 #8 MQCLOSE:Options  ibm []  orchard [0x1]"),
                     comparison.differences(requests, changed));

        changed.remove(requests.indexOf(close));
        assertEquals(1, comparison.differences(requests, changed).size());
        List<String> table = List.of("one  only ibm  MQCLOSE  A reason.");
        assertEquals(0, new Comparison("one", table).differences(requests, changed).size());
        assertEquals(1, new Comparison("one", table).differences(changed, requests).size());
        assertEquals(1, new Comparison("other", table).differences(requests, changed).size());
    }

    @Test
    void everyByteOfARequestBelongsToAField() throws Exception {
        for (Request request : sample()) {
            for (Segment segment : request.parts()) {
                for (int at = segment.headerSize(); at < segment.bytes().length; at++) {
                    assertNotEquals(request.fields(), withBitChanged(request, at).fields(), "byte " + at);
                }
            }
        }
    }

    private static List<Request> sample() throws Exception {
        List<Scenario.Step> steps = Stream.of(
            "connect user=pricing password=secret", "session", "start", "consumer from=topic://sample selector=TRUE",
            "producer to=topic://sample", "send map entry:count=int:1 property:label=ripe", "receive", "disconnect")
            .map(Scenario.Step::parse).toList();
        List<String> faults = new ArrayList<>();
        List<Request> requests =
            play(new Scenario("sample", List.of(), steps), "ibm", new JavaInterpreter(tls), faults);
        assertEquals(List.of(), faults);
        return requests;
    }

    private static Request withBitChanged(Request request, int at) {
        byte[] bytes = request.parts().get(0).bytes().clone();
        bytes[at] ^= 1;
        return RequestDecoder.decode(request.conversation(), List.of(new Segment(bytes)));
    }

    /** Returns the requests, with the reports as a conversation of their own. It stops at a step that goes wrong. */
    private static List<Request> play(Scenario scenario, String side, Interpreter client, List<String> faults)
            throws Exception {
        Recording recording = new Recording();
        ServerSocketFactory sockets =
            scenario.usesTls() ? tls.getServerSocketFactory() : ServerSocketFactory.getDefault();
        try (RecordingProxy proxy = new RecordingProxy(sockets, brokers.get(side).port(), recording); client) {
            for (Scenario.Step step : scenario.steps()) {
                recording.note("# " + step.text());
                String report = perform(step, client, proxy, recording);
                if (!step.accepts(report)) {
                    faults.add(side + " at `" + step.text() + "`: " + report);
                    return recording.requests();
                }
                if (!report.equals("ok")) {
                    recording.add(decodeReport(step, report));
                }
            }
            proxy.awaitEnd();
            return recording.requests();
        } finally {
            if (System.getProperty("traces") != null) {
                Path traces = Files.createDirectories(Path.of(System.getProperty("traces"), side));
                Files.writeString(traces.resolve(scenario + ".txt"), recording.trace());
            }
        }
    }

    private static String perform(Scenario.Step step, Interpreter client, RecordingProxy proxy, Recording recording)
            throws Exception {
        if (step.verb().equals("await")) {
            String type = step.fields().keySet().iterator().next();
            return recording.await(type, step.number(type, 0)) ? "ok" : "nothing";
        }
        try {
            String report = client.run(step.verb().equals("connect") ? step.with(address(step, proxy.port())) : step);
            // With its first session, IBM's client starts a thread that makes this call. It must not race with the end.
            boolean startsThread = client instanceof JavaInterpreter && step.verb().equals("session");
            return startsThread && !recording.await("MQSTAT", 1) ? "error no MQSTAT" : report;
        } catch (AssertionError silence) {
            return "error no report: " + silence.getMessage();
        }
    }

    private static Map<String, String> address(Scenario.Step step, int port) throws Exception {
        Map<String, String> settings = new HashMap<>(Map.of("QMANAGER", Broker.NAME));
        if (step.has("ccdt")) {
            String table = CCDT.formatted(Broker.CHANNEL, Broker.HOST, port, Broker.NAME);
            settings.put("CCDTURL", "file:" + Files.writeString(folder.resolve(port + ".json"), table));
        } else {
            settings.putAll(Map.of("HOSTNAME", Broker.HOST, "PORT", Integer.toString(port), "CHANNEL", Broker.CHANNEL));
        }
        if (step.has("SSLCIPHERSUITE")) {
            settings.put("SSLCAFILE", file("tls.crt"));
        }
        return settings;
    }

    private static Request decodeReport(Scenario.Step step, String report) {
        String[] fields = report.split("\t");
        Request request = new Request("report", step.verb());
        request.put("Result", fields[0].length() > 200 ? "a text with hash " + fields[0].hashCode() : fields[0]);
        // An error has its text behind it, which is each client's own.
        for (int index = 1; index < fields.length && !report.startsWith("error"); index++) {
            String[] field = fields[index].split("=", 2);
            request.put(field[0], field[1].matches("null|false") ? "" : field[1]);
        }
        return request;
    }

    private static String file(String name) {
        return folder.resolve(name).toString();
    }

    /** One certificate, which the proxy shows and the clients trust. */
    private static SSLContext makeTls() throws Exception {
        for (List<String> command : List.of(
                 List.of("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                         "-subj", "/CN=QM1", "-addext", "subjectAltName=IP:" + Broker.HOST, "-keyout", file("tls.key"),
                         "-out", file("tls.crt")),
                 List.of("openssl", "pkcs12", "-export", "-in", file("tls.crt"), "-inkey", file("tls.key"), "-out",
                         file("tls.p12"), "-passout", "pass:secret"))) {
            try (Child openssl = new Child(command, Map.of())) {
                openssl.finish("");
            }
        }
        char[] secret = "secret".toCharArray();
        KeyStore store = KeyStore.getInstance(folder.resolve("tls.p12").toFile(), secret);
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        own.init(store, secret);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
