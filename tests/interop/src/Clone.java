import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;

/** Clone PORT: a second JVM that prints ten messages of a cloned subscription. */
public final class Clone {
    public static void main(String[] arguments) throws Exception {
        MQConnectionFactory factory = Broker.factory(Integer.parseInt(arguments[0]));
        factory.setClientID("pricing");
        factory.setCloneSupport(WMQConstants.WMQ_CLONE_ENABLED);
        try (Connection connection = factory.createConnection()) {
            MessageConsumer consumer =
                connection.createSession().createDurableSubscriber(new MQTopic("Price/Fruit/Apples"), "audit");
            connection.start();
            System.out.println("ready");
            Fixture.take(consumer, 10).forEach(System.out::println);
        }
    }
}
