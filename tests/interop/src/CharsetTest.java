import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.headers.CCSID;
import com.ibm.mq.jakarta.jms.MQQueue;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.json.JSONObject;
import org.junit.jupiter.api.Test;

/** Every character of every CCSID that IBM's client can send, between it and the `orchard` command. */
class CharsetTest extends Fixture {
    /** ICU has no table for these that agrees with Java's. docs/reference/messages.md lists them, and the gaps below. */
    private static final Set<String> WITHOUT_TABLE = Set.of("x-ISCII91", "x-IBM948", "x-IBM1046", "x-MacCroatian");
    /** The client names these, but cannot send them, because they have only double-byte characters. */
    private static final Set<String> UNSENDABLE = Set.of("x-IBM300", "x-IBM834");
    private static final CharsetEncoder GB2312 = Charset.forName("x-IBM1383").newEncoder();
    private static final Map<String, IntPredicate> GAPS = Map.of(
        "IBM852", c -> c == '¬',
        "x-IBM874", c -> c == '€',
        "x-IBM833", c -> c == 0x0E || c == 0x0F,
        "x-IBM942", c -> c == '\\' || c == '~',
        "ISO-2022-JP", c -> c >= 0xFF61 && c <= 0xFF9F,
        "x-IBM1381", c -> isPrivate(c) || c > 0x7F && !isInGb2312((char) c),
        // The standard's edition of 2022 moved these, and Java and ICU took it up in different releases.
        "GB18030", c -> isPrivate(c) || c >= 0x9FB4 && c <= 0x9FBB || c >= 0xFE10 && c <= 0xFE19);

    private static boolean isPrivate(int character) {
        return Character.getType(character) == Character.PRIVATE_USE;
    }

    private static boolean isInGb2312(char character) {
        int lead = String.valueOf(character).getBytes(GB2312.charset())[0] & 0xFF;
        return GB2312.canEncode(character) && lead >= 0xA1 && lead <= 0xF7;
    }

    /** For each CCSID, all the characters that Java can write and read back. */
    private static Map<Integer, String> repertoires(boolean withTable) {
        Map<String, String> byName = new HashMap<>();
        Map<Integer, String> byCcsid = new TreeMap<>();
        for (int ccsid = 1; ccsid <= 0xFFFF; ccsid++) {
            try {
                String name = CCSID.getCodepage(ccsid);
                if (name != null && !UNSENDABLE.contains(name) && WITHOUT_TABLE.contains(name) != withTable) {
                    byCcsid.put(ccsid, byName.computeIfAbsent(name, CharsetTest::repertoire));
                }
            } catch (UnsupportedEncodingException unknown) {
                // Most numbers are no CCSID.
            }
        }
        return byCcsid;
    }

    private static String repertoire(String name) {
        if (!Charset.isSupported(name)) { // The client brings this one itself.
            return "a\nb é";
        }
        Charset charset = Charset.forName(name);
        CharsetEncoder encoder = charset.newEncoder();
        IntPredicate gap = GAPS.getOrDefault(name, c -> false);
        StringBuilder text = new StringBuilder();
        for (char c = 0; c < 0xFFFE; c++) {
            String one = String.valueOf(c);
            if (encoder.canEncode(c) && !gap.test(c) && new String(one.getBytes(charset), charset).equals(one)) {
                text.append(c);
            }
        }
        return text.toString();
    }

    private List<String> orchard(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(Child.program("orchard")));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--json", "--server", Broker.HOST + "(" + broker.port() + ")"));
        try (Child child = new Child(command, Map.of())) {
            return child.finish("");
        }
    }

    private void sendEach(Session session, Map<Integer, String> texts) throws Exception {
        try (MessageProducer producer = session.createProducer(null)) {
            for (var entry : texts.entrySet()) {
                producer.send(new MQQueue("queue:///Q1?persistence=1&CCSID=" + entry.getKey()),
                              session.createTextMessage(entry.getValue()));
            }
        }
    }

    private static void compare(int ccsid, String sent, String got, List<String> faults) {
        if (!sent.equals(got)) {
            StringBuilder fault = new StringBuilder(ccsid + ":");
            for (int i = 0; i < Math.min(sent.length(), got.length()) && fault.length() < 100; i++) {
                if (sent.charAt(i) != got.charAt(i)) {
                    fault.append(String.format(" %04X as %04X", (int) sent.charAt(i), (int) got.charAt(i)));
                }
            }
            faults.add(fault.toString());
        }
    }

    @Test
    void textFromJavaArrivesUnchangedAndItsCharsetHasTheSameName() throws Exception {
        Map<Integer, String> texts = repertoires(true);
        assertTrue(texts.size() > 200, "the client knows only " + texts.keySet());
        Session session = session();
        sendEach(session, texts);
        var lines = orchard("browse", "Q1").iterator();
        MessageConsumer consumer = session.createConsumer(queue);
        List<String> faults = new ArrayList<>();
        for (var entry : texts.entrySet()) {
            JSONObject got = new JSONObject(lines.next());
            Object name = got.getJSONObject("properties").get("JMS_IBM_Character_Set");
            if (!next(consumer).getStringProperty("JMS_IBM_Character_Set").equals(name)) {
                faults.add(entry.getKey() + " is named " + name);
            }
            if (got.get("bodyType").equals("text")) {
                compare(entry.getKey(), entry.getValue(), got.getString("body"), faults);
            } else {
                faults.add(entry.getKey() + " came as bytes");
            }
        }
        assertEquals(List.of(), faults);
    }

    @Test
    void textForJavaArrivesUnchanged() throws Exception {
        Map<Integer, String> texts = repertoires(true);
        StringBuilder lines = new StringBuilder();
        texts.forEach((ccsid, text) -> lines.append(new JSONObject(Map.of(
            "body", text, "persistent", false, "properties", Map.of("JMS_IBM_Character_Set", ccsid)))).append('\n'));
        orchard("send", "queue:///Q1", "--file", Files.writeString(folder.resolve("all.jsonl"), lines).toString());
        MessageConsumer consumer = session().createConsumer(queue);
        List<String> faults = new ArrayList<>();
        for (var entry : texts.entrySet()) {
            Message message = next(consumer);
            compare(entry.getKey(), entry.getValue(), ((TextMessage) message).getText(), faults);
        }
        assertEquals(List.of(), faults);
    }

    @Test
    void textInACcsidWithoutATableArrivesAsBytes() throws Exception {
        Map<Integer, String> texts = repertoires(false);
        sendEach(session(), texts);
        List<Object> kinds = orchard("browse", "Q1").stream().map(l -> new JSONObject(l).get("bodyType")).toList();
        assertEquals(texts.keySet().stream().map(ccsid -> "bytes").toList(), kinds);
    }
}
