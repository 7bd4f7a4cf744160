import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import com.ibm.mq.jakarta.jms.MQXAConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.io.Serializable;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.derby.jdbc.EmbeddedXADataSource;

/**
 * A program that moves messages from Q1 into a table and on to Q2, under Narayana. It first recovers what an earlier
 * run has left. Arguments: the port, a folder, and where to stop in its third transaction: a phase and a place.
 */
final class XaMover {
    /** A third resource, which halts the transaction until the program is killed. */
    private static final class Trap implements XAResource, Serializable {
        static String phase = "";

        private static void haltIn(String reached) {
            if (reached.equals(phase)) {
                System.out.println("halted");
                while (true) {
                    LockSupport.park();
                }
            }
        }

        public int prepare(Xid xid) {
            haltIn("prepare");
            return XA_OK;
        }

        public void commit(Xid xid, boolean onePhase) {
            haltIn("commit");
        }

        public void start(Xid xid, int flags) {}
        public void end(Xid xid, int flags) {}
        public void rollback(Xid xid) {}
        public void forget(Xid xid) {}
        public Xid[] recover(int flags) { return new Xid[0]; }
        public boolean isSameRM(XAResource other) { return other == this; }
        public int getTransactionTimeout() { return 0; }
        public boolean setTransactionTimeout(int seconds) { return false; }
    }

    static MQXAConnectionFactory factory(int port) throws JMSException {
        MQXAConnectionFactory factory = new MQXAConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(Broker.HOST);
        factory.setPort(port);
        factory.setChannel(Broker.CHANNEL);
        factory.setQueueManager(Broker.NAME);
        return factory;
    }

    private static void recover(String folder, XAResource... resources) throws Exception {
        for (String store : new String[] {null, "stateStore", "communicationStore"}) {
            BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store).setObjectStoreDir(folder + "/log");
        }
        BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class).setObjectStoreDir(folder + "/log");
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("1");
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementationClassName("com.arjuna.ats.internal.arjuna.utils.UuidProcessId");
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
        recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryBackoffPeriod(1);
        jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("1"));
        jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(0);
        RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        XARecoveryModule.getRegisteredXARecoveryModule().addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
            public boolean initialise(String settings) {
                return true;
            }

            public XAResource[] getXAResources() {
                return resources;
            }
        });
        for (XAResource resource : resources) {
            while (resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN).length > 0) {
                recovery.scan();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.setProperty("derby.system.home", arguments[1]);
        EmbeddedXADataSource source = new EmbeddedXADataSource();
        source.setDatabaseName("orders");
        source.setCreateDatabase("create");
        javax.sql.XAConnection database = source.getXAConnection();
        Connection sql = database.getConnection();
        try (var tables = sql.getMetaData().getTables(null, null, "MOVED", null)) {
            if (!tables.next()) {
                sql.createStatement().execute("CREATE TABLE MOVED (NUMBER INT)");
            }
        }
        XAConnection connection = factory(Integer.parseInt(arguments[0])).createXAConnection();
        connection.start();
        XASession session = connection.createXASession();
        recover(arguments[1], session.getXAResource(), database.getXAResource());

        TransactionManager transactions = com.arjuna.ats.jta.TransactionManager.transactionManager();
        var consumer = session.createConsumer(session.createQueue("Q1"));
        var producer = session.createProducer(session.createQueue("Q2"));
        for (int count = 1;; ++count) {
            List<XAResource> resources = new ArrayList<>(List.of(session.getXAResource(), database.getXAResource()));
            if (count == 3 && arguments.length > 2) {
                Trap.phase = arguments[2];
                resources.add(Integer.parseInt(arguments[3]), new Trap());
            }
            transactions.begin();
            for (XAResource resource : resources) {
                transactions.getTransaction().enlistResource(resource);
            }
            TextMessage message = (TextMessage) consumer.receiveNoWait();
            if (message == null) {
                transactions.rollback();
                break;
            }
            sql.createStatement().execute("INSERT INTO MOVED VALUES " + Integer.parseInt(message.getText()));
            producer.send(message);
            transactions.commit();
        }
        List<String> rows = new ArrayList<>();
        for (var found = sql.createStatement().executeQuery("SELECT NUMBER FROM MOVED ORDER BY NUMBER"); found.next();) {
            rows.add(found.getString(1));
        }
        System.out.println(rows);
        System.exit(0);
    }
}
