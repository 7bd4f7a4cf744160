import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Map;

/** IBM's client. */
final class JavaClient implements Client {
    private final Connection connection;
    private final Session session;
    private MessageConsumer consumer;

    JavaClient(int port, Map<String, String> settings) throws JMSException {
        MQConnectionFactory factory = Broker.factory(port);
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            switch (setting.getKey() + (setting.getValue().matches("ENABLED|CHAR_ONLY") ? " on" : "")) {
                case "CLIENTID" -> factory.setClientID(setting.getValue());
                case "BROKERPUBQ" -> factory.setBrokerPubQueue(setting.getValue());
                case "TEMPTOPICPREFIX" -> factory.setTempTopicPrefix(setting.getValue());
                case "CLONESUP on" -> factory.setCloneSupport(WMQConstants.WMQ_CLONE_ENABLED);
                case "WILDCARDFORMAT on" -> factory.setWildcardFormat(WMQConstants.WMQ_WILDCARD_CHAR_ONLY);
                default -> throw new IllegalArgumentException(setting.toString());
            }
        }
        connection = factory.createConnection();
        session = connection.createSession();
        connection.start();
    }

    @Override
    public void subscribe(Topic topic, Subscription subscription) throws JMSException {
        String name = subscription.name();
        String selector = subscription.selector();
        consumer = switch (subscription.sharing()) {
            case NONE -> session.createDurableSubscriber(make(topic), name, selector, subscription.noLocal());
            case DURABLE -> session.createSharedDurableConsumer(make(topic), name, selector);
            case NON_DURABLE -> session.createSharedConsumer(make(topic), name, selector);
        };
    }

    @Override
    public void publish(Topic topic, String text, boolean ripe, boolean persistent) throws JMSException {
        Message message = session.createTextMessage(text);
        message.setBooleanProperty("ripe", ripe);
        try (MessageProducer producer = session.createProducer(make(topic))) {
            producer.send(message, persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT, 4, 0);
        }
    }

    @Override
    public String receive(int milliseconds) throws JMSException {
        Message message = consumer.receive(milliseconds);
        return message == null ? null : Fixture.text(message);
    }

    @Override
    public void leave() throws JMSException {
        consumer.close();
    }

    @Override
    public void unsubscribe(String name) throws JMSException {
        session.unsubscribe(name);
    }

    @Override
    public void ask(Topic replyTo) throws JMSException {
        Destination inbox = replyTo == null ? session.createTemporaryTopic() : make(replyTo);
        consumer = session.createConsumer(inbox);
        Message request = session.createTextMessage("ping");
        request.setJMSReplyTo(inbox);
        session.createProducer(new MQQueue("Q1")).send(request);
    }

    @Override
    public void answer() throws JMSException {
        try (MessageConsumer requests = session.createConsumer(new MQQueue("Q1"))) {
            Fixture.send(session, Fixture.next(requests).getJMSReplyTo(), "pong");
        }
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }

    /** Only a topic that a session makes takes its factory's WILDCARDFORMAT. */
    private MQTopic make(Topic topic) throws JMSException {
        MQTopic made = (MQTopic) session.createTopic(topic.name());
        for (Map.Entry<String, String> setting : topic.settings().entrySet()) {
            switch (setting.getKey() + (setting.getValue().matches("YES|CHAR_ONLY") ? " on" : "")) {
                case "BROKERPUBQ" -> made.setBrokerPubQueue(setting.getValue());
                case "WILDCARDFORMAT on" -> made.setWildcardFormat(WMQConstants.WMQ_WILDCARD_CHAR_ONLY);
                case "READAHEADALLOWED on" -> made.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
                default -> throw new IllegalArgumentException(setting.toString());
            }
        }
        return made;
    }
}
