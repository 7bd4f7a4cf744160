import static org.junit.jupiter.api.Assertions.assertEquals;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.UserCredentialsConnectionFactoryAdapter;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** Spring against `serve --dev`, with the settings of IBM's developer image. */
class SpringTest extends Fixture {
    private final BlockingQueue<Message> heard = new LinkedBlockingQueue<>();

    @Override
    Broker newBroker() throws Exception {
        return new Broker(folder, "", Map.of("MQ_APP_PASSWORD", "passw0rd"), "--dev");
    }

    @BeforeEach
    void useTheDeveloperChannel() throws Exception {
        factory.setChannel("DEV.APP.SVRCONN");
    }

    private ConnectionFactory asApp(String password) {
        UserCredentialsConnectionFactoryAdapter adapter = new UserCredentialsConnectionFactoryAdapter();
        adapter.setTargetConnectionFactory(factory);
        adapter.setUsername("app");
        adapter.setPassword(password);
        return adapter;
    }

    private JmsTemplate template() {
        CachingConnectionFactory caching = new CachingConnectionFactory(asApp("passw0rd"));
        closeLater(caching::destroy);
        JmsTemplate template = new JmsTemplate(caching);
        template.setReceiveTimeout(PATIENCE);
        return template;
    }

    private DefaultMessageListenerContainer container(String destination) {
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        container.setConnectionFactory(asApp("passw0rd"));
        container.setDestinationName(destination);
        container.setReceiveTimeout(100);
        container.setMessageListener((MessageListener) heard::add);
        closeLater(container::shutdown);
        return container;
    }

    @Test
    void aTemplateSendsAndReceives() {
        JmsTemplate template = template();
        template.convertAndSend("DEV.QUEUE.1", Map.of("price", 125));
        assertEquals(Map.of("price", 125), template.receiveAndConvert("DEV.QUEUE.1"));
    }

    @Test
    void aContainerWithSeveralConsumersGetsEveryMessage() throws Exception {
        DefaultMessageListenerContainer container = container("DEV.QUEUE.2");
        container.setConcurrency("3-3");
        container.setSessionTransacted(true);
        container.afterPropertiesSet();
        container.start();
        JmsTemplate template = template();
        numbers(30).forEach(text -> template.convertAndSend("DEV.QUEUE.2", text));
        assertEquals(Set.copyOf(numbers(30)), new HashSet<>(take(heard, 30)));
    }

    @Test
    void aContainerSubscribesToATopic() throws Exception {
        DefaultMessageListenerContainer container = container("dev/prices");
        container.setPubSubDomain(true);
        container.afterPropertiesSet();
        container.start();
        await(container::isRegisteredWithDestination);
        JmsTemplate template = template();
        template.setPubSubDomain(true);
        template.convertAndSend("dev/prices", "1.25");
        assertEquals("1.25", text(next(heard)));
    }

    @Test
    void aWrongPasswordIsRefused() {
        expectReason(2035, () -> asApp("wrong").createConnection());
    }
}
