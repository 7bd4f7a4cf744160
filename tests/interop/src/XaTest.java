import static org.junit.jupiter.api.Assertions.*;

import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** XA, call by call. TransactionManagerTest has it under a real transaction manager. */
class XaTest extends Fixture {
    private record Id(int number) implements Xid {
        public int getFormatId() {
            return 0x4F;
        }

        public byte[] getGlobalTransactionId() {
            return new byte[] {(byte) number};
        }

        public byte[] getBranchQualifier() {
            return new byte[] {1, 2};
        }
    }

    private XAConnection connection;
    private XASession xa;
    private XAResource resource;

    private void connectXa() throws Exception {
        connection = XaMover.factory(broker.port()).createXAConnection();
        connection.start();
        xa = connection.createXASession();
        resource = xa.getXAResource();
    }

    @AfterEach
    void closeXa() throws Exception {
        connection.close();
    }

    private void crash() throws Exception {
        connection.close();
        broker.crashAndRestart();
        connectXa();
    }

    private void fill(List<String> texts) throws Exception {
        try (var filling = factory.createConnection()) {
            Session session = filling.createSession(true, Session.SESSION_TRANSACTED);
            send(session, queue, texts);
            session.commit();
        }
    }

    /** Moves so many messages from Q1 to Q2 in a new branch, and ends that. */
    private Xid move(int number, int count) throws Exception {
        Xid xid = new Id(number);
        resource.start(xid, XAResource.TMNOFLAGS);
        try (MessageConsumer consumer = xa.createConsumer(queue)) {
            send(xa, xa.createQueue("Q2"), take(consumer, count));
        }
        resource.end(xid, XAResource.TMSUCCESS);
        return xid;
    }

    private void expectOn(String name, List<String> texts) throws Exception {
        try (var browsing = factory.createConnection()) {
            browsing.start();
            Session session = browsing.createSession();
            List<String> found = new ArrayList<>();
            for (var all = session.createBrowser(session.createQueue(name)).getEnumeration(); all.hasMoreElements();) {
                found.add(text((Message) all.nextElement()));
            }
            assertEquals(texts, found, name);
        }
    }

    private List<Integer> inDoubt() throws Exception {
        return Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN))
            .map(each -> (int) each.getGlobalTransactionId()[0]).sorted().toList();
    }

    private static void expectCode(int code, Executable call) {
        assertEquals(code, assertThrows(XAException.class, call).errorCode);
    }

    @Test
    void oneAndTwoPhasesCommitAndARollbackUndoes() throws Exception {
        fill(numbers(3));
        connectXa();
        resource.commit(move(1, 1), true);
        Xid second = move(2, 1);
        assertEquals(XAResource.XA_OK, resource.prepare(second));
        resource.commit(second, false);
        resource.rollback(move(3, 1));
        expectOn("Q1", List.of("2"));
        expectOn("Q2", numbers(2));

        resource.start(new Id(4), XAResource.TMNOFLAGS);
        resource.end(new Id(4), XAResource.TMSUCCESS);
        assertEquals(XAResource.XA_RDONLY, resource.prepare(new Id(4)));
        assertEquals(List.of(), inDoubt());
    }

    @Test
    void preparedWorkHoldsItsMessagesThroughCrashes() throws Exception {
        fill(numbers(4));
        connectXa();
        resource.prepare(move(1, 1));
        resource.prepare(move(2, 1));
        move(3, 1);
        for (int crashes = 0; crashes < 2; ++crashes) {
            crash();
            assertEquals(List.of(1, 2), inDoubt());
            expectOn("Q1", List.of("2", "3"));
            expectOn("Q2", List.of());
            assertTrue(assertThrows(AssertionError.class, () -> broker.mqsc("CLEAR QLOCAL(Q2)")).getMessage().contains("2042"));
        }
        resource.commit(new Id(2), false);
        resource.rollback(new Id(1));
        crash();
        assertEquals(List.of(), inDoubt());
        expectOn("Q1", List.of("0", "2", "3"));
        expectOn("Q2", List.of("1"));
        Message again = next(session().createConsumer(queue));
        assertEquals(2, again.getIntProperty("JMSXDeliveryCount"));
    }

    @Test
    void aLargeBranchAndManyBranchesAreRecovered() throws Exception {
        fill(numbers(4540));
        connectXa();
        resource.prepare(move(0, 4500));
        for (int number = 1; number <= 40; ++number) {
            resource.prepare(move(number, 1));
        }
        crash();
        assertEquals(41, inDoubt().size());
        for (int number = 0; number <= 40; ++number) {
            resource.commit(new Id(number), false);
        }
        crash();
        expectOn("Q1", List.of());
        expectOn("Q2", numbers(4540));
    }

    @Test
    void aPreparedPublicationReachesItsSubscriberAndIsRetained() throws Exception {
        broker.mqsc("DEFINE SUB(S) TOPICSTR('" + topic.getBaseTopicName() + "') DEST(Q2)");
        connectXa();
        for (int number = 1; number <= 2; ++number) {
            resource.start(new Id(number), XAResource.TMNOFLAGS);
            Message retained = xa.createTextMessage("price " + number);
            retained.setIntProperty("JMS_IBM_Retain", 1);
            xa.createProducer(topic).send(retained);
            resource.end(new Id(number), XAResource.TMSUCCESS);
            resource.prepare(new Id(number));
        }
        resource.commit(new Id(1), false);
        crash();
        resource.commit(new Id(2), false);
        expectOn("Q2", List.of("price 1", "price 2"));
        expectOnly(session().createConsumer(topic), "price 2");
    }

    @Test
    void anAdministratorResolvesAndTheManagerLearnsOfIt() throws Exception {
        fill(numbers(2));
        connectXa();
        resource.prepare(move(1, 1));
        resource.prepare(move(2, 1));
        String listed = broker.mqsc("DISPLAY INDOUBT(*)");
        for (String item : List.of("INDOUBT(4F.01.0102)", "INDOUBT(4F.02.0102)", "STATE(PREPARED)", "NUMPUTS(1)", "NUMGETS(1)")) {
            assertTrue(listed.contains(item), listed);
        }
        broker.mqsc("RESOLVE INDOUBT(4F.01.0102) ACTION(COMMIT)\nRESOLVE INDOUBT(4F.02.0102) ACTION(BACKOUT)");
        crash();
        expectOn("Q1", List.of("1"));
        expectOn("Q2", List.of("0"));
        assertEquals(List.of(1, 2), inDoubt());
        expectCode(XAException.XA_HEURCOM, () -> resource.rollback(new Id(1)));
        expectCode(XAException.XA_HEURRB, () -> resource.commit(new Id(2), false));
        resource.forget(new Id(1));
        broker.mqsc("RESOLVE INDOUBT(4F.02.0102) ACTION(FORGET)");
        assertEquals(List.of(), inDoubt());
    }

    @Test
    void aBranchIsSuspendedAndJoined() throws Exception {
        connectXa();
        XASession other = connection.createXASession();
        resource.start(new Id(1), XAResource.TMNOFLAGS);
        send(xa, queue, "0");
        resource.end(new Id(1), XAResource.TMSUSPEND);
        resource.start(new Id(2), XAResource.TMNOFLAGS);
        send(xa, queue, "rolled back");
        resource.end(new Id(2), XAResource.TMFAIL);
        resource.start(new Id(1), XAResource.TMRESUME);
        other.getXAResource().start(new Id(1), XAResource.TMJOIN);
        send(xa, queue, "1");
        send(other, queue, "2");
        resource.end(new Id(1), XAResource.TMSUCCESS);
        expectCode(XAException.XAER_PROTO, () -> resource.prepare(new Id(1)));
        other.getXAResource().end(new Id(1), XAResource.TMSUCCESS);
        expectCode(XAException.XA_RBROLLBACK, () -> resource.prepare(new Id(2)));
        resource.prepare(new Id(1));
        resource.commit(new Id(1), false);
        expectOn("Q1", numbers(3));
    }

    @Test
    void callsOutOfTurnAreRefusedAndUnpreparedWorkEndsWithItsConnection() throws Exception {
        fill(numbers(1));
        connectXa();
        expectCode(XAException.XAER_NOTA, () -> resource.commit(new Id(1), false));
        Xid xid = move(1, 1);
        expectCode(XAException.XAER_DUPID, () -> resource.start(xid, XAResource.TMNOFLAGS));
        expectCode(XAException.XAER_PROTO, () -> resource.commit(xid, false));
        connection.close();
        connectXa();
        expectCode(XAException.XAER_NOTA, () -> resource.prepare(xid));
        expectOn("Q1", numbers(1));
        expectOn("Q2", List.of());
    }
}
