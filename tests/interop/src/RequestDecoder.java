import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Turns a request into named fields. It shares nothing with Orchard's codec, so that it cannot share a mistake.
 * It reads straight through, so every byte belongs to a field; those of unknown meaning are named by their offsets.
 */
final class RequestDecoder {
    // A layout lists fields. Each is a word, or NAME:x a word of bits, :h a half word, :Nc characters, :Nb bytes,
    // :Nw unnamed words or :v an MQCHARV. A bar ends a version.
    private static final String ID = """
        Level:1b Capabilities:1b RefusedCapabilities:1b Refused:1b Reserved1:h BatchSize:h MaxSegment MaxMessage
        SequenceWrap Channel:20c Capabilities2:1b RefusedCapabilities2:1b CCSID:h QMgr:48c Heartbeat ExtensionLength:h
        Refused2:1b Reserved2:1b HeaderCompression:2b MessageCompression:16b Reserved3:h KeyReset Conversations
        Capabilities3:1b RefusedCapabilities3:1b Reserved4:h ProcessId ThreadId TraceId Product:12c QMgrId:48c
        PasswordProtection:20b Random:12b""";
    private static final String OD = """
        ObjectType ObjectName:48c ObjectQMgrName:48c DynamicQName:48c AlternateUserId:12c | RecsPresent KnownDestCount
        UnknownDestCount InvalidDestCount Records:16b | AlternateSecurityId:40b ResolvedQName:48c ResolvedQMgrName:48c |
        ObjectString:v SelectionString:v ResObjectString:v ResolvedType""";
    private static final String MD = """
        Report:x MsgType Expiry Feedback Encoding:x CCSID Format:8c Priority Persistence MsgId:24b CorrelId:24b
        BackoutCount ReplyToQ:48c ReplyToQMgr:48c UserIdentifier:12c AccountingToken:32b ApplIdentityData:32c
        PutApplType PutApplName:28c PutDate:8c PutTime:8c ApplOriginData:4c | GroupId:24b MsgSeqNumber Offset
        MsgFlags:x OriginalLength""";
    private static final String PMO = """
        Options:x Timeout Context KnownDestCount UnknownDestCount InvalidDestCount ResolvedQName:48c
        ResolvedQMgrName:48c | RecsPresent PutMsgRecFields Records:16b | MsgHandles:16b Action PubLevel""";
    private static final String GMO = """
        Options:x WaitInterval Signal1 Signal2 ResolvedQName:48c | MatchOptions:x Statuses:4b | MsgToken:16b
        ReturnedLength | Reserved MsgHandle:8b""";
    private static final String SD = """
        Options:x ObjectName:48c AlternateUserId:12c AlternateSecurityId:40c SubExpiry ObjectString:v SubName:v
        SubUserData:v SubCorrelId:24b PubPriority PubAccountingToken:32b PubApplIdentityData:32c SelectionString:v
        SubLevel ResObjectString:v""";
    private static final String STAT = """
        CompCode Reason PutSuccessCount PutWarningCount PutFailureCount ObjectType ObjectName:48c ObjectQMgrName:48c
        ResolvedObjectName:48c ResolvedQMgrName:48c | ObjectString:v SubName:v OpenOptions:x SubOptions:x""";
    private static final String DLH = """
        Reason DestQName:48c DestQMgrName:48c Encoding:x CCSID Format:8c PutApplType PutApplName:28c PutDate:8c
        PutTime:8c""";
    private static final String DEFAULTS = "Persistence PutResponse ReadAhead PropertyControl";
    private static final String PROTECTION = " | ErrorQueue:48c PolicyOffset PolicyLength";
    private static final Map<Integer, String> SPI_VERBS =
        Map.of(1, "QUERY", 2, "PUT", 4, "ACTIVATE", 6, "RESERVE", 7, "SUBSCRIBE", 11, "NOTIFY", 12, "OPEN");
    private static final Pattern ELEMENT = Pattern.compile("<([^\\s<>/]+)([^<>]*?)(?:/>|>([^<]*)</\\1>)");
    private static final int LONGEST_VALUE = 400;

    private final Request request;
    private ByteBuffer input;
    /** Where the present structure starts, and the names of its strings by their offsets. */
    private int start;
    private final Map<Integer, String> strings = new TreeMap<>();

    /** `parts` are the segments of one request. */
    static Request decode(String conversation, List<Segment> parts) {
        Segment first = parts.get(0);
        String type = first.type();
        if (type.equals("SPI") && first.body().remaining() >= 20) {
            int verb = first.body().getInt(16);
            type += "_" + SPI_VERBS.getOrDefault(verb, Integer.toString(verb));
        }
        Request request = new Request(conversation, type, parts, new LinkedHashMap<>());
        new RequestDecoder(request).read(parts);
        return request;
    }

    private RequestDecoder(Request request) {
        this.request = request;
    }

    private void read(List<Segment> parts) {
        ByteBuffer body = ByteBuffer.allocate(parts.stream().mapToInt(part -> part.body().remaining()).sum());
        for (int index = 0; index < parts.size(); index++) {
            header(index == 0 ? "TSH" : "TSH" + (index + 1), parts.get(index), parts.size() > 1);
            body.put(parts.get(index).body());
        }
        Segment first = parts.get(0);
        input = body.flip().order(first.order());
        try {
            if (first.isCall()) {
                int length = ByteBuffer.wrap(take(4)).getInt();
                boolean isOwn = length == first.headerSize() + input.limit();
                request.put("CallLength", isOwn ? "whole" : Integer.toString(length));
                fields("", "CompCode Reason Handle");
            }
            body(first.type());
        } catch (RuntimeException error) {
            request.put("Undecodable", error + " at " + input.position());
        }
        if (input.remaining() < 4) {
            request.put("PaddingLength", integer(input.remaining(), false));
            request.put("Padding", hex(take(input.remaining())));
        }
        rest("Rest");
    }

    private void header(String name, Segment segment, boolean isPart) {
        input = ByteBuffer.wrap(segment.bytes());
        fields(name, "Id:4c");
        // The length of a whole segment follows from its fields, and the conversation and type are the request's own.
        int length = input.getInt();
        request.put(name + ".Length", isPart ? Integer.toString(length) : "");
        if (segment.isInConversation()) {
            take(4);
            fields(name, "RequestId");
        }
        fields(name, "ByteOrder:1b");
        take(1);
        input.order(segment.order());
        fields(name, "Flags:1b Flags2:1b LuwId:8b Encoding:x CCSID:h Reserved:h");
    }

    private void body(String type) {
        switch (type) {
            case "INITIAL_DATA" -> tagged("ID", ID);
            case "USERID_DATA" -> tagged("UID", "User:12c Password:12c LongUser:64c SecurityId:40b");
            case "CONAUTH_INFO" -> {
                tagged("CAUT", "Type UserSize PasswordSize UserLength PasswordLength");
                int user = number("CAUT.UserSize");
                int password = number("CAUT.PasswordSize");
                if (input.remaining() >= 8 + user + password) {
                    request.put("CAUT.Reserved", HexFormat.of().formatHex(take(8)));
                }
                fields("CAUT", "User:%dc Password:%dc".formatted(user, password));
            }
            case "SOCKET_ACTION" -> fields("", "Conversation RequestId Action Parameter1 Parameter2");
            case "NOTIFICATION" -> fields("", "Version Handle Code Value:x");
            case "REQUEST_MSGS" -> messageRequest();
            case "MQCONN" -> {
                fields("", "QMgr:48c ApplName:28c ApplType AccountingToken:32b CallFlags:x Options:x");
                structure("FCNO", "Flags:x ConnectionId:24b ConnectionTag:104b | Reserved:72b");
            }
            case "MQOPEN" -> {
                structure("OD", OD);
                fields("", "Options:x");
                structure("FOPA", "Length " + DEFAULTS + PROTECTION);
            }
            case "MQCLOSE" -> fields("", "Options:x");
            case "MQPUT", "MQPUT1" -> {
                if (type.equals("MQPUT1")) {
                    structure("OD", OD);
                }
                structure("MD", MD);
                structure("PMO", PMO);
                fields("", "DataLength");
                message(number("DataLength"));
            }
            case "MQGET" -> {
                structure("MD", MD);
                structure("GMO", GMO);
                fields("", "BufferLength");
            }
            case "MQINQ", "MQSET" -> {
                fields("", "SelectorCount IntAttrCount CharAttrLength");
                int[] selectors = new int[number("SelectorCount")];
                Arrays.setAll(selectors, index -> input.getInt());
                request.put("Selectors", Arrays.toString(selectors).replace(" ", ""));
            }
            case "MQSTAT" -> {
                fields("", "Type");
                structure("STAT", STAT);
            }
            case "MQSUB" -> {
                fields("", "SubHandle Reserved");
                structure("SD", SD);
            }
            case "MQSUBRQ" -> {
                fields("", "Action");
                structure("SRO", "Options:x NumPubs");
            }
            case "SPI" -> {
                fields("", "Verb Version ReplySize");
                block();
                block();
            }
            default -> { }
        }
    }

    private void messageRequest() {
        fields("", """
            Version Handle BytesReceived BytesRequested MaxMsgLength GetOptions:x WaitInterval QueueStatus:x Flags:x
            LastIndex""");
        if ((number("Flags") & 0x10) != 0) {
            fields("Selection", "Index:h MDVersion:h CCSID Encoding:x MsgSeqNumber Offset MatchOptions:x");
            new TreeMap<>(Map.of(0x1, "MsgId:24b", 0x2, "CorrelId:24b", 0x4, "GroupId:24b", 0x20, "MsgToken:16b"))
                .forEach((bit, field) ->
                    fields("Selection", (number("Selection.MatchOptions") & bit) != 0 ? field : ""));
        }
    }

    private void block() {
        int end = input.limit();
        int blockStart = input.position();
        String name = text(take(4));
        fields(name, "Version Length");
        input.limit(Math.min(end, blockStart + number(name + ".Length")));
        switch (name) {
            case "SPOI" -> {
                structure("LPOO", "Options:x PrivateOptions:x " + DEFAULTS + PROTECTION);
                structure("OD", OD);
            }
            case "SPBI" -> {
                fields(name, "SubHandle");
                structure("LSD", "PrivateOptions:x :11w ReadAhead OpenOptions:x @64:48c @112:48c :9w");
                structure("SD", SD);
            }
            case "SPPU" -> {
                structure("MD", MD);
                structure("PMO", PMO);
            }
            case "SPPI" -> {
                fields(name, "Options:x DataLength" + (number("SPPI.Version") >= 3 ? " Reserved:8b Delay" : ""));
                message(number("SPPI.DataLength"));
            }
            case "SPRI" -> fields(name, "IdLength Count");
            case "SPNI" -> fields(name, "Options:x Reason");
            default -> { }
        }
        rest(name + ".Rest");
        input.limit(end);
    }

    /** A message's headers, each in the encoding that the one before names, and its body. */
    private void message(int length) {
        int end = input.limit();
        ByteOrder order = input.order();
        input.limit(input.position() + length);
        String previous = "MD";
        while (true) {
            input.order((number(previous + ".Encoding") & 0xF) == 2 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            String format = request.get(previous + ".Format");
            if (format.equals("MQDEAD") && previous.equals("MD")) {
                structure(previous = "DLH", DLH);
            } else if (format.equals("MQHRF2") && !previous.equals("RFH")) {
                structure(previous = "RFH", "Length Encoding:x CCSID Format:8c Flags:x NameValueCCSID");
                for (int folders = start + number("RFH.Length"); input.position() < folders; ) {
                    elements(text(take(input.getInt())));
                }
            } else {
                break;
            }
        }
        byte[] body = take(input.remaining());
        if (request.get("mcd.Msd").matches("jms_map|jms_stream")) {
            elements(text(body));
        } else {
            CRC32 sum = new CRC32();
            sum.update(body);
            request.put("Body",
                        body.length > LONGEST_VALUE ? body.length + " bytes, CRC " + sum.getValue() : text(body));
        }
        input.limit(end).order(order);
    }

    /** A field for each element of a folder, map or stream, and one for their order and all that lies between them. */
    private void elements(String xml) {
        String folder = xml.replaceFirst("^<(\\w*).*", "$1");
        String rest = xml.stripTrailing();
        String shape = ELEMENT.matcher(rest).replaceAll(element -> {
            Matcher named = Pattern.compile(" name=\"([^\"]*)\"").matcher(element.group(2));
            String name = named.find() ? named.group(1) : element.group(1);
            String content = element.group(3) == null ? "/" : element.group(3);
            request.put(folder + "." + name,
                        (element.group(2).isEmpty() ? "" : "<" + element.group(2) + ">") + content);
            return Matcher.quoteReplacement(name + ";");
        });
        request.put(folder + ".(order)", shape);
        request.put(folder + ".(padding)", integer(xml.length() - rest.length(), false));
    }

    /** A structure with an eye-catcher and a version, and the strings behind it. */
    private void structure(String name, String layout) {
        tagged(name, "Version");
        String[] versions = layout.split("\\|");
        for (int index = 0; index < Math.min(versions.length, number(name + ".Version")); index++) {
            fields(name, versions[index]);
        }
        strings.forEach((offset, string) -> {
            fields("", string + "Gap:" + (start + offset - input.position()) + "b");
            int length = number(string + "Length");
            request.put(string, text(take(length)));
            fields("", string + "Padding:" + Math.min(-length & 3, input.remaining()) + "b");
        });
        strings.clear();
    }

    private void tagged(String name, String layout) {
        start = input.position();
        String tag = text(take(4));
        request.put(name + ".Id", tag.equals("%-4s".formatted(name)) ? "" : "'" + tag + "'");
        fields(name, layout);
    }

    /** Stops at the end of the input, as the shorter forms of a structure do, and says so. */
    private void fields(String structure, String layout) {
        for (String field : layout.isBlank() ? new String[0] : layout.strip().split("\\s+")) {
            String[] parts = (field + ":i").split(":");
            String name = (structure.isEmpty() ? "" : structure + ".") + parts[0];
            char kind = parts[1].charAt(parts[1].length() - 1);
            int count = parts[1].length() > 1 ? Integer.parseInt(parts[1].substring(0, parts[1].length() - 1)) : 1;
            if (count > 0 && !input.hasRemaining()) {
                request.put("EndsBefore", name);
                return;
            }
            switch (kind) {
                case 'h' -> request.put(name, integer(input.getShort() & 0xFFFF, false));
                case 'c' -> request.put(name, text(take(count)).stripTrailing().replaceFirst("(\\\\00)+$", "\\\\0"));
                case 'b' -> request.put(name, count == 1 ? integer(input.get() & 0xFF, true) : hex(take(count)));
                case 'w' -> {
                    for (int index = 0; index < count; index++) {
                        request.put(name + "@" + (input.position() - start), integer(input.getInt(), true));
                    }
                }
                case 'v' -> {
                    fields("", "%1$sPointer %1$sOffset %1$sBufSize %1$sLength %1$sCCSID".formatted(name));
                    if (number(name + "Length") > 0) {
                        strings.put(number(name + "Offset"), name);
                    }
                }
                default -> request.put(name, integer(input.getInt(), kind == 'x'));
            }
        }
    }

    private void rest(String name) {
        request.put(name, HexFormat.of().formatHex(take(input.remaining())));
    }

    private int number(String name) {
        return request.get(name).isEmpty() ? 0 : Long.decode(request.get(name)).intValue();
    }

    private byte[] take(int count) {
        byte[] bytes = new byte[Math.min(count, input.remaining() + 1)];
        input.get(bytes);
        return bytes;
    }

    private static String integer(int value, boolean isBits) {
        return value == 0 ? "" : isBits ? "0x" + Integer.toHexString(value) : Integer.toString(value);
    }

    /** Without the zeros at the end, which the field's fixed size implies. */
    private static String hex(byte[] bytes) {
        int length = bytes.length;
        while (length > 0 && bytes[length - 1] == 0) {
            length--;
        }
        return HexFormat.of().formatHex(bytes, 0, length);
    }

    private static String text(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (char next : new String(bytes, StandardCharsets.ISO_8859_1).toCharArray()) {
            boolean isPlain = next >= ' ' && next <= '~' && next != '\\';
            text.append(isPlain ? next : "\\" + HexFormat.of().toHexDigits((byte) next));
        }
        return text.toString();
    }
}
