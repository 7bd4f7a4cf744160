import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;

/** One segment of the channel protocol, with its header. */
record Segment(byte[] bytes) {
    private static final Map<Integer, String> CONTROLS = Map.of(
        0x01, "INITIAL_DATA", 0x05, "STATUS_DATA", 0x08, "USERID_DATA", 0x09, "HEARTBEAT", 0x0A, "CONAUTH_INFO",
        0x0C, "SOCKET_ACTION", 0x0D, "ASYNC_MESSAGE", 0x0E, "REQUEST_MSGS", 0x0F, "NOTIFICATION");
    private static final String[] CALLS = {"MQCONN", "MQDISC", "MQOPEN", "MQCLOSE", "MQGET", "MQPUT", "MQPUT1",
                                           "MQSET", "MQINQ", "MQCMIT", "MQBACK", "SPI", "MQSTAT", "MQSUB", "MQSUBRQ"};

    static Segment read(DataInputStream input) throws IOException {
        long start = input.readLong();
        ByteBuffer whole = ByteBuffer.allocate((int) start).putLong(start);
        input.readFully(whole.array(), 8, whole.remaining());
        return new Segment(whole.array());
    }

    boolean isInConversation() {
        return bytes[3] == 'M';
    }

    int headerSize() {
        return isInConversation() ? 36 : 28;
    }

    /** The conversation that it belongs to, or that it starts or ends. */
    int conversation() {
        if (isInConversation()) {
            return ByteBuffer.wrap(bytes).getInt(8);
        }
        return type().equals("SOCKET_ACTION") ? body().getInt(0) : 1;
    }

    ByteOrder order() {
        return bytes[headerSize() - 20] == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    }

    /** Whether it is a call or its reply, and so starts with a call header. */
    boolean isCall() {
        return code() > 0x80 && code() < 0xA0 && code() != 0x90;
    }

    String type() {
        if (isCall()) {
            return CALLS[(code() & 0xF) - 1] + (code() > 0x90 ? "_REPLY" : "");
        }
        return CONTROLS.getOrDefault(code(), "TYPE_%02X".formatted(code()));
    }

    int flags() {
        return bytes[headerSize() - 18] & 0xFF;
    }

    boolean isFirst() {
        return (flags() & 0x10) != 0;
    }

    boolean isLast() {
        return (flags() & 0x20) != 0;
    }

    ByteBuffer body() {
        return ByteBuffer.wrap(bytes).position(headerSize()).slice().order(order());
    }

    private int code() {
        return bytes[headerSize() - 19] & 0xFF;
    }
}
