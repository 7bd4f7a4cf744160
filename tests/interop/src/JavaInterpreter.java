import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.net.URL;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLContext;

/** IBM's client. interpret.cpp does the same with Orchard's, verb for verb. */
final class JavaInterpreter implements Interpreter {
    private static final List<String> MODES = List.of("transacted", "auto", "client", "dups-ok");

    private final SSLContext tls;
    private final Deque<Session> sessions = new ArrayDeque<>();
    private final Deque<MessageProducer> producers = new ArrayDeque<>();
    private final Deque<MessageConsumer> consumers = new ArrayDeque<>();
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    private Connection connection;
    private QueueBrowser browser;
    private Enumeration<?> browsed;
    private Destination temporary;
    private Message received;
    private String sentId = "";

    JavaInterpreter(SSLContext tls) {
        this.tls = tls;
    }

    @Override
    public String run(Scenario.Step step) throws Exception {
        try {
            return switch (step.verb()) {
                case "receive" -> describe(received = receive(step));
                case "next" -> describe(browsed.hasMoreElements() ? (Message) browsed.nextElement() : null);
                case "heard" -> Fixture.next(heard);
                default -> {
                    act(step);
                    yield "ok";
                }
            };
        } catch (JMSException error) {
            return "error " + (error.getCause() == null ? 0 : Fixture.reasonOf(error)) + "\t" + error.getMessage();
        }
    }

    @Override
    public void close() throws JMSException {
        if (connection != null) {
            connection.close();
        }
    }

    private void act(Scenario.Step step) throws Exception {
        Session session = sessions.peek();
        switch (step.verb()) {
            case "connect" -> connection = step.has("user")
                ? factory(step).createConnection(step.get("user"), step.get("password"))
                : factory(step).createConnection();
            case "start" -> connection.start();
            case "stop" -> connection.stop();
            case "disconnect" -> connection.close();
            case "session" -> {
                int mode = MODES.indexOf(step.fields().getOrDefault("mode", "auto"));
                sessions.push(connection.createSession(mode == Session.SESSION_TRANSACTED, mode));
            }
            case "producer" -> {
                producers.push(session.createProducer(destination(step.get("to"))));
                if (step.has("delay")) {
                    producers.peek().setDeliveryDelay(step.number("delay", 0));
                }
            }
            case "send" -> send(step);
            case "consumer" -> consumers.push(consumer(step));
            case "listen" -> consumers.peek().setMessageListener(message -> heard.add(describeForListener(message)));
            case "unlisten" -> consumers.peek().setMessageListener(null);
            case "browser" -> {
                browser = session.createBrowser((Queue) destination(step.get("from")), selector(step));
                browsed = browser.getEnumeration();
            }
            case "commit" -> session.commit();
            case "rollback" -> session.rollback();
            case "recover" -> session.recover();
            case "acknowledge" -> received.acknowledge();
            case "unsubscribe" -> session.unsubscribe(step.get("name"));
            case "temporary" ->
                temporary = step.has("queue") ? session.createTemporaryQueue() : session.createTemporaryTopic();
            case "delete" -> {
                if (temporary instanceof TemporaryQueue queue) {
                    queue.delete();
                } else {
                    ((TemporaryTopic) temporary).delete();
                }
            }
            case "close-producer" -> producers.pop().close();
            case "close-consumer" -> consumers.pop().close();
            case "close-browser" -> browser.close();
            case "close-session" -> sessions.pop().close();
            default -> throw new IllegalArgumentException("there is no verb " + step.verb());
        }
    }

    private MQConnectionFactory factory(Scenario.Step step) throws Exception {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        for (Map.Entry<String, String> field : step.fields().entrySet()) {
            String value = field.getValue();
            switch (field.getKey()) {
                case "HOSTNAME" -> factory.setHostName(value);
                case "PORT" -> factory.setPort(Integer.parseInt(value));
                case "CHANNEL" -> factory.setChannel(value);
                case "QMANAGER" -> factory.setQueueManager(value);
                case "CCDTURL" -> factory.setCCDTURL(new URL(value));
                case "APPNAME" -> factory.setAppName(value);
                case "CLIENTID" -> factory.setClientID(value);
                case "BROKERPUBQ" -> factory.setBrokerPubQueue(value);
                case "TEMPQPREFIX" -> factory.setTempQPrefix(value);
                case "TEMPTOPICPREFIX" -> factory.setTempTopicPrefix(value);
                case "SENDCHECKCOUNT" -> factory.setSendCheckCount(Integer.parseInt(value));
                case "CLONESUPP" ->
                    factory.setCloneSupport(Map.of("ENABLED", WMQConstants.WMQ_CLONE_ENABLED).get(value));
                case "CLIENTRECONNECTOPTIONS" -> factory.setClientReconnectOptions(Map.of(
                    "ANY", WMQConstants.WMQ_CLIENT_RECONNECT,
                    "QMGR", WMQConstants.WMQ_CLIENT_RECONNECT_Q_MGR).get(value));
                case "SSLCIPHERSUITE" -> factory.setSSLCipherSuite(value);
                case "SSLCAFILE" -> factory.setSSLSocketFactory(tls.getSocketFactory());
                // IBM's client always replaces a subscription that has changed.
                case "SUBCHANGE", "ccdt", "user", "password" -> { }
                default -> throw new IllegalArgumentException(field.toString());
            }
        }
        return factory;
    }

    private Destination destination(String uri) throws JMSException {
        if (uri == null || uri.equals("temporary")) {
            return uri == null ? null : temporary;
        }
        return uri.startsWith("topic:") ? sessions.peek().createTopic(uri) : sessions.peek().createQueue(uri);
    }

    private String selector(Scenario.Step step) {
        return step.has("selector") ? step.get("selector").replace("{id}", sentId) : null;
    }

    private MessageConsumer consumer(Scenario.Step step) throws JMSException {
        Session session = sessions.peek();
        Destination from = destination(step.get("from"));
        String name = step.get("name");
        if (step.has("shared")) {
            return step.has("durable") ? session.createSharedDurableConsumer((Topic) from, name, selector(step))
                                       : session.createSharedConsumer((Topic) from, name, selector(step));
        }
        if (step.has("durable")) {
            return session.createDurableSubscriber((Topic) from, name, selector(step), step.has("noLocal"));
        }
        return step.has("noLocal") ? session.createConsumer(from, selector(step), true)
                                   : session.createConsumer(from, selector(step));
    }

    private Message receive(Scenario.Step step) throws JMSException {
        MessageConsumer consumer = consumers.peek();
        int wait = step.number("wait", -1);
        return wait < 0 ? consumer.receive() : wait == 0 ? consumer.receiveNoWait() : consumer.receive(wait);
    }

    private void send(Scenario.Step step) throws JMSException {
        Message message = compose(step);
        MessageProducer producer = producers.peek();
        int mode = step.has("nonpersistent") ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
        int priority = step.number("priority", 4);
        int timeToLive = step.number("ttl", 0);
        if (step.has("completion")) {
            producer.send(message, mode, priority, timeToLive, new CompletionListener() {
                @Override
                public void onCompletion(Message sent) {
                    heard.add("completed");
                }

                @Override
                public void onException(Message sent, Exception error) {
                    heard.add("error " + Fixture.reasonOf(error));
                }
            });
            return;
        }
        if (step.has("to")) {
            producer.send(destination(step.get("to")), message, mode, priority, timeToLive);
        } else {
            producer.send(message, mode, priority, timeToLive);
        }
        sentId = message.getJMSMessageID();
    }

    private Message compose(Scenario.Step step) throws JMSException {
        Session session = sessions.peek();
        Message message = step.has("text") ? session.createTextMessage(step.get("text").repeat(step.number("times", 1)))
                        : step.has("bytes") ? session.createBytesMessage()
                        : step.has("map") ? session.createMapMessage()
                        : step.has("stream") ? session.createStreamMessage()
                        : session.createMessage();
        for (Map.Entry<String, String> field : step.fields().entrySet()) {
            String[] name = field.getKey().split(":");
            String value = field.getValue();
            switch (name[0]) {
                case "bytes" -> ((BytesMessage) message).writeBytes(HexFormat.of().parseHex(value));
                case "property" -> message.setObjectProperty(name[1], value(value));
                case "entry" -> ((MapMessage) message).setObject(name[1], value(value));
                case "item" -> ((StreamMessage) message).writeObject(value(value));
                case "correlation" -> message.setJMSCorrelationID(value);
                case "type" -> message.setJMSType(value);
                case "replyTo" -> message.setJMSReplyTo(destination(value));
                default -> { }
            }
        }
        return message;
    }

    private static Object value(String typed) {
        String[] parts = typed.split(":", 2);
        return switch (parts[0]) {
            case "boolean" -> Boolean.valueOf(parts[1]);
            case "byte" -> Byte.valueOf(parts[1]);
            case "short" -> Short.valueOf(parts[1]);
            case "int" -> Integer.valueOf(parts[1]);
            case "long" -> Long.valueOf(parts[1]);
            case "float" -> Float.valueOf(parts[1]);
            case "double" -> Double.valueOf(parts[1]);
            case "bytes" -> HexFormat.of().parseHex(parts[1]);
            default -> typed;
        };
    }

    private static String typed(Object value) {
        if (value instanceof byte[] bytes) {
            return "bytes:" + HexFormat.of().formatHex(bytes);
        }
        if (value == null || value instanceof String) {
            return String.valueOf(value);
        }
        return (value instanceof Integer ? "int" : value.getClass().getSimpleName().toLowerCase()) + ":" + value;
    }

    private static String nameOf(Destination destination) throws JMSException {
        if (destination instanceof Queue queue) {
            return "queue " + queue.getQueueName().replaceAll(".*/|\\?.*", "").strip();
        }
        return destination == null ? ""
            : "topic " + ((Topic) destination).getTopicName().replaceAll("^topic://|\\?.*", "");
    }

    private static String describeForListener(Message message) {
        try {
            return describe(message);
        } catch (JMSException error) {
            return "error 0\t" + error;
        }
    }

    private static String describe(Message message) throws JMSException {
        if (message == null) {
            return "nothing";
        }
        List<String> report = new ArrayList<>(List.of(
            body(message), "Priority=" + message.getJMSPriority(), "DeliveryMode=" + message.getJMSDeliveryMode(),
            "Redelivered=" + message.getJMSRedelivered(), "Expires=" + (message.getJMSExpiration() != 0),
            "CorrelationID=" + typed(message.getJMSCorrelationID()), "Type=" + typed(message.getJMSType()),
            "Destination=" + nameOf(message.getJMSDestination()), "ReplyTo=" + nameOf(message.getJMSReplyTo())));
        for (Object name : Collections.list((Enumeration<?>) message.getPropertyNames())) {
            if (name.toString().matches("(?!JMS).*|JMSXGroup.*|JMSXDeliveryCount")) {
                report.add("property." + name + "=" + typed(message.getObjectProperty(name.toString())));
            }
        }
        return String.join("\t", report);
    }

    private static String body(Message message) throws JMSException {
        if (message instanceof TextMessage text) {
            return text.getText();
        }
        if (message instanceof BytesMessage) {
            return typed(message.getBody(byte[].class));
        }
        StringBuilder body = new StringBuilder();
        if (message instanceof MapMessage map) {
            for (Object name : Collections.list((Enumeration<?>) map.getMapNames())) {
                body.append("\tentry.").append(name).append('=').append(typed(map.getObject(name.toString())));
            }
            return "map" + body;
        }
        if (message instanceof StreamMessage stream) {
            try {
                while (true) {
                    body.append(" " + typed(stream.readObject()));
                }
            } catch (MessageEOFException end) {
                return "stream" + body;
            }
        }
        return "no body";
    }
}
