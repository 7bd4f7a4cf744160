import com.ibm.msg.client.jakarta.wmq.WMQConstants;

/** With BROKERVER V1 the client's commands are in an RFH1, and its wildcards stand for characters. */
class MigrationModeV1Test extends MigrationModeTest {
    @Override
    int brokerVersion() {
        return WMQConstants.WMQ_BROKER_V1;
    }

    @Override
    String anyApples() {
        return "Pri*/Apples";
    }
}
