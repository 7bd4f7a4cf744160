# Runs MQSC on a queue manager, as its client.
orchard_module(orchard_mqsc_client PUBLIC Orchard::jms orchard_admin)
