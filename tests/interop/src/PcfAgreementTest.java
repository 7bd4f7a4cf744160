import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.mq.constants.CMQCFC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQManagedObject;
import com.ibm.mq.MQQueue;
import com.ibm.mq.constants.MQConstants;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * PCF, MQINQ and MQSET agree with MQSC on every attribute. The attributes are those that DISPLAY shows. The file
 * pcf-names.txt names the constant of each, and IBM's client gives the constant's number.
 */
class PcfAgreementTest extends PcfFixture {
    private record Attribute(String name, int id, Map<String, Integer> keywords) {}

    /** `fixed` says what type the object is, in MQSC. */
    record Subject(String group, String word, String pcf, int nameId, String fixed) {
        boolean isManager() {
            return word.equals("QMGR");
        }

        String named() {
            return isManager() ? word : word + "('X')";
        }
    }

    /** What DISPLAY shows beside attributes. */
    private static final Set<String> OTHER_FIELDS = Set.of("QUEUE", "TYPE", "QMNAME", "TOPIC", "CHANNEL", "LISTENER", "NAMELIST",
        "PROCESS", "SERVICE", "AUTHINFO", "COMMINFO", "SUB", "DISTYPE", "CHLAUTH");
    /** These give an object its type, or are not kept. The rest would lock the test out, or keep it from reading. */
    private static final Set<String> LEFT_ALONE = Set.of("CHLTYPE", "AUTHTYPE", "TYPE", "TRPTYPE", "PASSWORD", "LDAPPWD", "KEYRPWD",
        "INITKEY", "CONNAUTH");

    static Stream<Subject> subjects() {
        List<Subject> all = new ArrayList<>(List.of(
            new Subject("QMGR", "QMGR", "Q_MGR", 0, ""),
            new Subject("TOPIC", "TOPIC", "TOPIC", MQCA_TOPIC_NAME, "TOPICSTR('x')"),
            new Subject("SUB", "SUB", "SUBSCRIPTION", MQCACF_SUB_NAME, "TOPICSTR('x') DEST(Q2)"),
            new Subject("NAMELIST", "NAMELIST", "NAMELIST", MQCA_NAMELIST_NAME, ""),
            new Subject("PROCESS", "PROCESS", "PROCESS", MQCA_PROCESS_NAME, ""),
            new Subject("SERVICE", "SERVICE", "SERVICE", MQCA_SERVICE_NAME, ""),
            new Subject("COMMINFO", "COMMINFO", "COMM_INFO", MQCA_COMM_INFO_NAME, "")));
        for (String word : List.of("QLOCAL", "QMODEL", "QALIAS", "QREMOTE")) {
            all.add(new Subject("QUEUE", word, "Q", MQCA_Q_NAME, ""));
        }
        for (String type : List.of("SVRCONN", "CLNTCONN", "RCVR", "RQSTR", "SVR", "AMQP")) {
            all.add(new Subject("CHANNEL", "CHANNEL", "CHANNEL", MQCACH_CHANNEL_NAME, "CHLTYPE(" + type + ")"));
        }
        // With an exit that Orchard cannot serve, a sender calls nobody.
        for (String type : List.of("SDR) XMITQ(Q2", "CLUSSDR", "CLUSRCVR")) {
            all.add(new Subject("CHANNEL", "CHANNEL", "CHANNEL", MQCACH_CHANNEL_NAME,
                                "CHLTYPE(" + type + ") CONNAME('127.0.0.1(1)') SCYEXIT('x')"));
        }
        for (String type : List.of("TCP", "LU62", "NETBIOS", "SPX")) {
            all.add(new Subject("LISTENER", "LISTENER", "LISTENER", MQCACH_LISTENER_NAME, "TRPTYPE(" + type + ")"));
        }
        for (String type : List.of("IDPWOS", "IDPWLDAP", "CRLLDAP", "OCSP")) {
            all.add(new Subject("AUTHINFO", "AUTHINFO", "AUTH_INFO", MQCA_AUTH_INFO_NAME, "AUTHTYPE(" + type + ")"));
        }
        return all.stream();
    }

    private static int constant(String name) {
        return name.matches("-?\\d+") ? Integer.parseInt(name) : MQConstants.getIntValue(name);
    }

    private static Map<String, Attribute> attributesOf(String group) throws Exception {
        Map<String, Attribute> attributes = new HashMap<>();
        for (String line : Files.readAllLines(Path.of(PcfAgreementTest.class.getResource("/pcf-names.txt").toURI()))) {
            String[] words = line.split(" ");
            if (words[0].equals(group) || words[0].equals("*")) {
                Map<String, Integer> keywords = new LinkedHashMap<>();
                for (String pair : Arrays.asList(words).subList(3, words.length)) {
                    keywords.put(pair.split("=")[0], constant(pair.split("=")[1]));
                }
                attributes.put(words[1], new Attribute(words[1], constant(words[2]), keywords));
            }
        }
        return attributes;
    }

    /** Runs MQSC in an escape command. Null if it fails. */
    private String escape(String mqsc) throws Exception {
        try {
            return one(MQCMD_ESCAPE, MQIACF_ESCAPE_TYPE, MQET_MQSC, MQCACF_ESCAPE_TEXT, mqsc).getStringParameterValue(MQCACF_ESCAPE_TEXT);
        } catch (PCFException failure) {
            return null;
        }
    }

    /** A flag's value is YES or NO. */
    private Map<String, String> display(String command) throws Exception {
        Map<String, String> fields = new LinkedHashMap<>();
        var items = Pattern.compile("(?m) (NO(?=SHARE|TRIGGER|HARDENBO))?([A-Z]+)(?:\\((.*?)\\))?(?= |$)")
                        .matcher(escape(command).split("\n", 2)[1]);
        while (items.find()) {
            fields.put(items.group(2), items.group(3) != null ? items.group(3).trim() : items.group(1) != null ? "NO" : "YES");
        }
        return fields;
    }

    /** What PCF must have for a value of MQSC. Lists are joined by commas, and bytes are in hexadecimal. */
    private static String inPcf(Attribute attribute, String value) {
        return String.join(",", Arrays.stream(value.split(",")).map(
            each -> attribute.keywords().containsKey(each) ? attribute.keywords().get(each).toString() : each).toList());
    }

    private static String flat(Object value) {
        if (value instanceof int[] numbers) {
            return String.join(",", Arrays.stream(numbers).mapToObj(Integer::toString).toList());
        }
        if (value instanceof String[] texts) {
            return String.join(",", Arrays.stream(texts).map(String::trim).toList());
        }
        return value instanceof byte[] bytes ? HexFormat.of().withUpperCase().formatHex(bytes) : String.valueOf(value).trim();
    }

    private static void assertAgree(Map<String, String> shown, PCFMessage inquired, Map<String, Attribute> attributes) {
        shown.forEach((name, value) -> {
            Attribute attribute = attributes.get(name);
            assertTrue(attribute != null || OTHER_FIELDS.contains(name), name + " is not in pcf-names.txt");
            if (attribute != null) {
                assertEquals(inPcf(attribute, value), flat(inquired.getParameterValue(attribute.id())), name);
            }
        });
    }

    private static void assertAgree(Map<String, String> shown, MQManagedObject object, Map<String, Attribute> attributes) throws Exception {
        for (var field : shown.entrySet()) {
            Attribute attribute = attributes.get(field.getKey());
            if (attribute != null) {
                int[] number = new int[1];
                byte[] text = new byte[2048];
                object.inquire(new int[] {attribute.id()}, number, text);
                String value = attribute.id() < MQCA_FIRST ? Integer.toString(number[0]) : new String(text, "UTF-8").trim();
                assertEquals(inPcf(attribute, field.getValue()), value, "MQINQ of " + field.getKey());
            }
        }
    }

    private static List<String> valuesToTry(Attribute attribute, String now) {
        List<String> values = new ArrayList<>(attribute.keywords().keySet());
        if (attribute.id() >= MQBA_FIRST) {
            values.add("AB".repeat(now.length() / 2));
        } else if (attribute.id() >= MQCA_FIRST) {
            values.add(attribute.name().equals("CONNAME") ? "127.0.0.2" : "Q1");
        } else {
            values.add(now.matches("\\d{3,}") ? Long.toString(Long.parseLong(now) - 1) : "7");
        }
        return values;
    }

    private static String inMqsc(Attribute attribute, String value) {
        boolean isFlag = Set.of("SHARE", "TRIGGER", "HARDENBO").contains(attribute.name());
        return isFlag && !value.equals("7") ? (value.equals("NO") ? "NO" : "") + attribute.name() : attribute.name() + "('" + value + "')";
    }

    private static Object asParameter(Attribute attribute, String value) {
        if (attribute.id() >= MQCA_FIRST) {
            return attribute.id() >= MQBA_FIRST ? HexFormat.of().parseHex(value) : value;
        }
        return Integer.valueOf(inPcf(attribute, value));
    }

    private static Object[] with(List<Object> first, Object... more) {
        return Stream.concat(first.stream(), Arrays.stream(more)).toArray();
    }

    private MQManagedObject openForInquiry(Subject subject) throws Exception {
        return switch (subject.word()) {
            case "QMGR" -> manager;
            case "PROCESS" -> manager.accessProcess("X", MQOO_INQUIRE);
            case "QLOCAL" -> manager.accessQueue("X", MQOO_INQUIRE | MQOO_SET);
            default -> null;
        };
    }

    @ParameterizedTest
    @MethodSource("subjects")
    void everyAttributeAgrees(Subject subject) throws Exception {
        Map<String, Attribute> attributes = attributesOf(subject.group());
        String name = subject.named();
        if (!subject.isManager()) {
            assertNotNull(escape("DEFINE " + name + " " + subject.fixed()));
        }
        String show = "DISPLAY " + name + " ALL";
        List<Object> naming = subject.isManager() ? List.of() : List.of(subject.nameId(), "X");
        int inquire = constant("MQCMD_INQUIRE_" + subject.pcf()), change = constant("MQCMD_CHANGE_" + subject.pcf());
        PCFMessage first = one(inquire, naming.toArray());
        List<Object> typed = new ArrayList<>(naming);
        int typeId = subject.group().equals("QUEUE") ? MQIA_Q_TYPE : subject.group().equals("CHANNEL") ? MQIACH_CHANNEL_TYPE : 0;
        if (typeId != 0) {
            typed.addAll(List.of(typeId, first.getIntParameterValue(typeId)));
        }
        String alter = "ALTER " + name + " " + (typeId == MQIACH_CHANNEL_TYPE ? subject.fixed().split(" ")[0] + " " : "");
        MQManagedObject object = openForInquiry(subject);
        Map<String, String> original = display(show);
        assertAgree(original, first, attributes);
        if (object != null) {
            assertAgree(original, object, attributes);
        }

        int changes = 0;
        for (var field : original.entrySet()) {
            Attribute attribute = attributes.get(field.getKey());
            if (attribute == null || LEFT_ALONE.contains(attribute.name())) {
                continue;
            }
            String undo = alter + inMqsc(attribute, field.getValue());
            for (String value : valuesToTry(attribute, field.getValue())) {
                String what = attribute.name() + " " + value;
                Object[] parameters = with(typed, attribute.id(), asParameter(attribute, value));
                boolean isKeywordsNumber = value.matches("\\d+") && attribute.keywords().containsValue(Integer.valueOf(value));
                if (escape(alter + inMqsc(attribute, value)) == null) {
                    if (!isKeywordsNumber) {
                        assertThrows(PCFException.class, () -> send(change, parameters), what);
                    }
                    continue;
                }
                Map<String, String> changed = Map.of(attribute.name(), display(show).get(attribute.name()));
                assertAgree(changed, one(inquire, naming.toArray()), attributes);
                assertNotNull(escape(undo), undo);
                send(change, parameters);
                assertEquals(inPcf(attribute, changed.get(attribute.name())), inPcf(attribute, display(show).get(attribute.name())), what);
                assertNotNull(escape(undo), undo);
                if (object instanceof MQQueue settable) {
                    boolean isText = attribute.id() >= MQCA_FIRST;
                    settable.set(new int[] {attribute.id()}, isText ? new int[0] : new int[] {(Integer) asParameter(attribute, value)},
                                 isText ? "%-128s".formatted(value).getBytes() : new byte[0]);
                    assertEquals(changed.get(attribute.name()), display(show).get(attribute.name()), "MQSET of " + what);
                    assertAgree(changed, object, attributes);
                    assertNotNull(escape(undo), undo);
                }
                ++changes;
            }
        }
        assertTrue(changes > 0);

        if (!subject.isManager()) {
            if (object != null) {
                object.close();
            }
            List<Object> copying = new ArrayList<>(typed.subList(2, typed.size()));
            String part = subject.pcf().equals("SUBSCRIPTION") ? "SUB" : subject.pcf();
            copying.addAll(List.of(constant("MQCACF_FROM_" + part + "_NAME"), "X", constant("MQCACF_TO_" + part + "_NAME"), "Y"));
            if (subject.group().equals("TOPIC")) {
                copying.addAll(List.of(MQCA_TOPIC_STRING, "y"));
            } else if (subject.group().equals("AUTHINFO")) {
                copying.addAll(List.of(MQIA_AUTH_INFO_TYPE, first.getIntParameterValue(MQIA_AUTH_INFO_TYPE)));
            }
            one(constant("MQCMD_COPY_" + subject.pcf()), copying.toArray());
            assertNotNull(escape(show.replace("'X'", "'Y'")));
            one(constant("MQCMD_DELETE_" + subject.pcf()), typed.toArray());
            assertNull(escape(show));
        }
    }

    @Test
    void channelRulesAgree() throws Exception {
        one(MQCMD_SET_CHLAUTH_REC, MQCACH_CHANNEL_NAME, "A.*", MQIACF_CHLAUTH_TYPE, MQCAUT_BLOCKUSER, MQIACF_ACTION, MQACT_ADD,
            MQCACH_MCA_USER_ID_LIST, new String[] {"ann", "bernard"}, MQIACH_WARNING, MQWARN_YES);
        one(MQCMD_SET_CHLAUTH_REC, MQCACH_CHANNEL_NAME, "B", MQIACF_CHLAUTH_TYPE, MQCAUT_SSLPEERMAP, MQCACH_SSL_PEER_NAME, "CN=b",
            MQCA_SSL_CERT_ISSUER_NAME, "CN=ca", MQCACH_CONNECTION_NAME, "127.*", MQCACH_MCA_USER_ID, "ann");
        run("""
            SET CHLAUTH(C) TYPE(USERMAP) CLNTUSER('c') USERSRC(CHANNEL) CHCKCLNT(REQUIRED)
            SET CHLAUTH(D) TYPE(QMGRMAP) QMNAME(QM2) USERSRC(NOACCESS)
            SET CHLAUTH('*') TYPE(BLOCKADDR) ADDRLIST('192.0.2.1','192.0.2.2')
            """);
        assertEquals("ann,bernard", display("DISPLAY CHLAUTH('A.*')").get("USERLIST"));
        for (String name : List.of("A.*", "B", "C", "D", "*")) {
            assertAgree(display("DISPLAY CHLAUTH('" + name + "') MATCH(EXACT)"),
                        one(MQCMD_INQUIRE_CHLAUTH_RECS, MQCACH_CHANNEL_NAME, name, MQIACH_MATCH, MQMATCH_EXACT), attributesOf("CHLAUTH"));
        }
    }
}
