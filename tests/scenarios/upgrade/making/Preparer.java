import com.ibm.mq.jakarta.jms.MQXAConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Leaves an XA transaction prepared, which has taken the message on queue PREPARED and put another. */
class Preparer {
    record Id(int getFormatId, byte[] getGlobalTransactionId, byte[] getBranchQualifier) implements Xid {}

    public static void main(String[] arguments) throws Exception {
        var factory = new MQXAConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(arguments[0]);
        factory.setChannel("SYSTEM.DEF.SVRCONN");
        var connection = factory.createXAConnection();
        connection.start();
        var session = connection.createXASession();
        var queue = session.createQueue("PREPARED");
        Xid xid = new Id(1, new byte[] {2}, new byte[] {3});
        session.getXAResource().start(xid, XAResource.TMNOFLAGS);
        session.createConsumer(queue).receive();
        session.createProducer(queue).send(session.createTextMessage("put"));
        session.getXAResource().end(xid, XAResource.TMSUCCESS);
        session.getXAResource().prepare(xid);
        connection.close();
    }
}
