<?xml version="1.0"?>
<!-- One server. Start it with -Dself=HOST:PORT -->
<configuration xmlns="urn:activemq">
  <core xmlns="urn:activemq:core">
    <acceptors>
      <acceptor name="all">tcp://${self}</acceptor>
    </acceptors>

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
