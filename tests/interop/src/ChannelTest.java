import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.constants.CMQXC;
import jakarta.jms.*;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a channel's attributes change, and what it does with calls that it does not know. */
class ChannelTest extends Fixture {
    private void alterChannel(String attributes) throws Exception {
        broker.mqsc("ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) " + attributes);
    }

    private static ByteBuffer bytes(int size, String start) {
        return ByteBuffer.allocate(size).put(0, start.getBytes(StandardCharsets.US_ASCII));
    }

    /** Sends one segment under a plain header, and returns the body of the answer. */
    private static ByteBuffer exchange(Socket socket, int type, ByteBuffer body) throws IOException {
        ByteBuffer header = bytes(28, "TSH ").putInt(4, 28 + body.capacity());
        header.put(8, new byte[] {1, (byte) type, 0x30}).putInt(20, 0x111).putShort(24, (short) 819);
        socket.getOutputStream().write(header.array());
        socket.getOutputStream().write(body.array());
        DataInputStream input = new DataInputStream(socket.getInputStream());
        input.readFully(header.array());
        return ByteBuffer.wrap(input.readNBytes(header.getInt(4) - 28))
            .order(header.get(8) == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    @Test
    void moreSessionsThanOneSocketCarries() throws Exception {
        Connection connection = connect();
        for (String text : numbers(25)) {
            send(connection.createSession(), queue, text);
        }
        expectOnly(connection.createSession().createConsumer(queue), numbers(25));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void queuesWorkOnSocketsThatAreNotShared(int conversations) throws Exception {
        alterChannel("SHARECNV(" + conversations + ")");
        Session session = session();
        send(session, queue, "received", "heard");
        assertEquals("received", text(next(session.createConsumer(queue))));
        assertEquals("heard", text(next(listen(session().createConsumer(queue)))));
    }

    @Test
    void topicsAreRefusedOnSocketsThatCannotBeShared() throws Exception {
        alterChannel("SHARECNV(0)");
        Session session = session();
        assertThrows(JMSException.class, () -> session.createConsumer(topic));
    }

    @Test
    void anIdleConnectionOutlivesSeveralHeartbeats() throws Exception {
        alterChannel("HBINT(1)");
        Connection connection = connect();
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        Session session = connection.createSession();
        MessageConsumer consumer = session.createConsumer(queue);
        // Either end gives a silent peer up after two intervals.
        assertNull(failures.poll(5, TimeUnit.SECONDS));
        send(session, queue, "alive");
        expectOnly(consumer, "alive");
    }

    @Test
    void anOfferOfCompressionIsDeclined() throws Exception {
        alterChannel("COMPMSG(ANY)");
        factory.setMsgCompList(List.of(CMQXC.MQCOMPRESS_ZLIBFAST, CMQXC.MQCOMPRESS_NONE));
        Session session = session();
        String text = "x".repeat(100_000);
        send(session, queue, text);
        expectOnly(session.createConsumer(queue), text);
    }

    @Test
    void anUnknownVerbIsAnsweredWithAnError() throws Exception {
        try (Socket socket = new Socket(Broker.HOST, broker.port())) {
            socket.setSoTimeout(PATIENCE);
            // Level 12, and the capabilities of a client: without them it would be taken for a queue manager.
            ByteBuffer offer = bytes(240, "ID  ").put(4, new byte[] {12, 0x26}).putInt(12, 32748).putInt(16, 1 << 20);
            exchange(socket, 0x01, offer.put(24, Broker.CHANNEL.getBytes(StandardCharsets.US_ASCII)));
            assertEquals(0, exchange(socket, 0x81, ByteBuffer.allocate(16 + 332)).getInt(8));
            for (int verb : new int[] {3, 5, 8, 99}) {
                assertEquals(2298, exchange(socket, 0x8C, ByteBuffer.allocate(16 + 12).putInt(16, verb)).getInt(8));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {37, 273, 437, 500, 930, 943, 1047, 1140, 1208, 1252})
    void aFactoryConnectsWithAnyCcsid(int ccsid) throws Exception {
        factory.setCCSID(ccsid);
        Session session = session();
        MessageConsumer subscriber = session.createConsumer(topic);
        send(session, queue, "h\u00e9");
        send(session, topic, "h\u00f6");
        expectOnly(session.createConsumer(queue), "h\u00e9");
        expectOnly(subscriber, "h\u00f6");
    }

    @Test
    void aMessageOverTheChannelsLimitFailsTheReceiveAndStays() throws Exception {
        send(session(), queue, "x".repeat(100_000));
        broker.mqsc("DEFINE CHANNEL(SMALL) CHLTYPE(SVRCONN) MAXMSGL(50000)");
        var small = Broker.factory(broker.port());
        small.setChannel("SMALL");
        MessageConsumer consumer = connect(small).createSession().createConsumer(queue);
        expectReason(2218, consumer::receive);
        expectReason(2218, consumer::receiveNoWait);
        expectReason(2218, () -> closeLater(small.createContext()).createConsumer(queue).receiveBody(String.class));
        await(() -> broker.log().contains("carries messages of up to 50000 bytes"));
        expectOnly(session().createConsumer(queue), "x".repeat(100_000));
    }
}
