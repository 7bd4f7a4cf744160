# Prometheus alert rules for a queue manager that is scraped as the job "orchard". The limits are a place to start.
groups:
  - name: orchard
    rules:
      - alert: OrchardDown
        expr: absent(orchard_active{job="orchard"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No process serves the queue manager.

      - alert: OrchardShortOfRoom
        expr: orchard_disk_nearly_full == 1 or orchard_memory_short == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The queue manager refuses messages for lack of disk or memory. Its log names the largest backlog.

      - alert: OrchardSubscriptionUnattended
        expr: orchard_subscription_backlog > 0 and orchard_subscription_consumers_asking == 0 and orchard_subscription_held == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Messages wait for {{ $labels.subscription }}, and no consumer asks for them. Run orchard explain on it.

      - alert: OrchardCloneStuck
        expr: orchard_clone_held_seconds > 300
        labels: { severity: warning }
        annotations:
          summary: >-
            Process {{ $labels.process }} on {{ $labels.host }} has held a message of {{ $labels.subscription }} for
            five minutes without acknowledging it.

      - alert: OrchardSubscriptionBehind
        expr: orchard_subscription_oldest_message_seconds > 300 and orchard_subscription_consumers > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The consumers of {{ $labels.subscription }} are five minutes behind. Run orchard explain on it.

      - alert: OrchardSubscriptionLosesMessages
        expr: >-
          increase(orchard_subscription_lost_total[10m]) > 0
          or increase(orchard_subscription_removed_total{cause="set_aside"}[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Messages of {{ $labels.subscription }} were set aside, or found no room. Run orchard explain on it.
