<?xml version="1.0"?>
<!-- The backup of a replicated pair. Start it with -Dself=HOST:PORT -Dother=HOST:PORT -Dcluster.password=... -->
<configuration xmlns="urn:activemq">
  <core xmlns="urn:activemq:core">
    <acceptors>
      <acceptor name="all">tcp://${self}</acceptor>
    </acceptors>
    <connectors>
      <connector name="self">tcp://${self}</connector>
      <connector name="other">tcp://${other}</connector>
    </connectors>

    <cluster-password>${cluster.password}</cluster-password>
    <cluster-connections>
      <cluster-connection name="orchard">
        <connector-ref>self</connector-ref>
        <message-load-balancing>ON_DEMAND</message-load-balancing>
        <static-connectors>
          <connector-ref>other</connector-ref>
        </static-connectors>
      </cluster-connection>
    </cluster-connections>

    <ha-policy>
      <replication>
        <backup>
          <allow-failback>true</allow-failback>
        </backup>
      </replication>
    </ha-policy>

    <!-- So that a message which may have been seen is flagged after a crash too. -->
    <persist-delivery-count-before-delivery>true</persist-delivery-count-before-delivery>

    <address-settings>
      <address-setting match="#">
        <auto-create-queues>false</auto-create-queues>
        <!-- By default Artemis discards a message that has failed ten times. -->
        <max-delivery-attempts>-1</max-delivery-attempts>
      </address-setting>
    </address-settings>
  </core>
</configuration>
