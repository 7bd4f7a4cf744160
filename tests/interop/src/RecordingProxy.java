import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.net.ServerSocketFactory;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLSocket;

/** Stands between a client and a queue manager on loopback, and records each segment before it passes it on. */
final class RecordingProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final Recording recording;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<Thread> requestReaders = new CopyOnWriteArrayList<>();

    /** With a factory of TLS sockets it ends TLS, and speaks to the queue manager in the clear. */
    RecordingProxy(ServerSocketFactory factory, int brokerPort, Recording recording) throws IOException {
        this.recording = recording;
        listener = factory.createServerSocket(0, 0, InetAddress.getByName(Broker.HOST));
        start(() -> {
            try {
                for (int number = 1; ; number++) {
                    serve(number + ".", listener.accept(), new Socket(Broker.HOST, brokerPort));
                }
            } catch (IOException closed) {
                // The scenario is over.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** A client's last requests are not answered, so only the end of its sockets shows that all have come. */
    void awaitEnd() throws InterruptedException {
        for (Thread reader : requestReaders) {
            reader.join(Fixture.PATIENCE);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private void serve(String prefix, Socket client, Socket broker) throws IOException {
        sockets.addAll(List.of(client, broker));
        client.setTcpNoDelay(true);
        broker.setTcpNoDelay(true);
        if (client instanceof SSLSocket tls && tls.getSession() instanceof ExtendedSSLSession session) {
            Request hello = new Request(prefix + 1, "TLS");
            hello.put("CipherSuite", session.getCipherSuite());
            session.getRequestedServerNames().forEach(
                name -> hello.put("ServerName", new String(name.getEncoded(), StandardCharsets.US_ASCII)));
            recording.add(hello);
        }
        Map<Integer, List<Segment>> unfinished = new HashMap<>();
        requestReaders.add(start(() -> pass(client, broker, segment -> {
            int conversation = segment.conversation();
            unfinished.computeIfAbsent(conversation, key -> new ArrayList<>()).add(segment);
            if (segment.isLast() || !segment.isCall()) {
                recording.add(RequestDecoder.decode(prefix + conversation, unfinished.remove(conversation)));
            }
        })));
        start(() -> pass(broker, client, reply -> recording.note(
            "    " + prefix + reply.conversation() + " < " + reply.type() + details(reply))));
    }

    private static String details(Segment reply) {
        ByteBuffer body = reply.body();
        if (reply.isCall() && reply.isFirst()) {
            return " Reason=%d Handle=%d".formatted(body.getInt(8), body.getInt(12));
        }
        return switch (reply.type()) {
            case "NOTIFICATION" ->
                " Handle=%d Code=%d Value=%d".formatted(body.getInt(4), body.getInt(8), body.getInt(12));
            case "ASYNC_MESSAGE" ->
                !reply.isFirst() ? " continued" : " Handle=%d Index=%d Reason=%d Length=%d/%d".formatted(
                    body.getInt(4), body.getInt(12), body.getInt(24), body.getInt(28), body.getInt(32));
            default -> " Flags=%02x".formatted(reply.flags());
        };
    }

    private static void pass(Socket from, Socket to, Consumer<Segment> record) {
        try {
            try {
                DataInputStream input = new DataInputStream(new BufferedInputStream(from.getInputStream()));
                while (true) {
                    Segment segment = Segment.read(input);
                    record.accept(segment);
                    to.getOutputStream().write(segment.bytes());
                }
            } finally {
                to.shutdownOutput();
            }
        } catch (IOException ended) {
            // One end has closed its socket, and now the other knows.
        }
    }

    private static Thread start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
