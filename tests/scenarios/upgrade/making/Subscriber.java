import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;

/** A subscriber in migration mode, the one client that leaves a deferred command. It runs until it is killed. */
class Subscriber {
    public static void main(String[] arguments) throws Exception {
        var factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(arguments[0]);
        factory.setChannel("SYSTEM.DEF.SVRCONN");
        factory.setProviderVersion("6");
        factory.setBrokerVersion(WMQConstants.WMQ_BROKER_V2);
        var session = factory.createConnection().createSession(false, jakarta.jms.Session.AUTO_ACKNOWLEDGE);
        session.createConsumer(session.createTopic("topic://queued/news?brokerVersion=1"));
        System.out.println("listening");
        Thread.sleep(Long.MAX_VALUE);
    }
}
