# Prometheus alerts for nodes that are scraped as job "lobbyd". docs/how-to/monitor.md says what to do about each.
groups:
  - name: lobbyd
    rules:
      - alert: LobbydNodeDown
        expr: up{job="lobbyd"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: LobbydNodeNotReady
        expr: lobbyd_ready == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot take players"

      - alert: LobbydNoNodeReady
        expr: absent(lobbyd_ready == 1)
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: No node takes players

      - alert: LobbydRequestsUnavailable
        expr: sum(rate(lobbyd_requests_total{outcome="unavailable"}[5m])) / sum(rate(lobbyd_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Redis or the database is away, full or overloaded for {{ $value | humanizePercentage }} of requests

      - alert: LobbydInternalErrors
        # A series does not exist until its first error, so increase() misses that error. The second line finds new series.
        expr: >
          increase(lobbyd_requests_total{outcome="internal"}[10m]) > 0
          or (lobbyd_requests_total{outcome="internal"} unless lobbyd_requests_total offset 10m)
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.op }} failed on {{ $labels.instance }}, whose log has the cause"

      - alert: LobbydWorkerPanicked
        expr: >
          increase(lobbyd_worker_panics_total[10m]) > 0
          or (lobbyd_worker_panics_total > 0 unless lobbyd_worker_panics_total offset 10m)
        labels: { severity: warning }
        annotations:
          summary: "The task {{ $labels.worker }} panicked on {{ $labels.instance }}, whose log has the cause"

      - alert: LobbydHistoryLost
        expr: sum(increase(lobbyd_gaps_total{reason="reset"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Players were told that Redis lost or rolled back chat history

      - alert: LobbydHistoryTrimmed
        expr: sum(increase(lobbyd_history_trims_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Redis is short of memory, so chat history is being dropped

      - alert: LobbydRedisNearlyFull
        expr: max(lobbyd_redis_memory_ratio) > 0.9
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A primary uses {{ $value | humanizePercentage }} of its memory, and logins fail when it is full

      - alert: LobbydRedisEvicts
        expr: max(lobbyd_redis_evicts) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Redis will drop live rooms and sessions when it is full

      - alert: LobbydRedisSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(lobbyd_redis_latency_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest 1% of calls to Redis from {{ $labels.instance }} take over 100 ms

      - alert: LobbydRedisLinkFlapping
        expr: increase(lobbyd_redis_reconnects_total[10m]) > 5
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps losing its {{ $labels.link }} link"

      - alert: LobbydDataLost
        # A node that starts on a Redis which has lost data counts that before its first scrape. The second line finds it.
        expr: >
          sum by (store) (
            increase(lobbyd_data_losses_total[10m]) > 0
            or (lobbyd_data_losses_total > 0 unless lobbyd_data_losses_total offset 10m)
          )
        labels: { severity: critical }
        annotations:
          summary: "Lasting data was lost from {{ $labels.store }}, and lobbyd is bringing it back from the other store"

      - alert: LobbydLoadSlow
        expr: max(lobbyd_partitions{state="loading"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} partitions are still not loaded from the database, so their players get unavailable"

      - alert: LobbydDatabaseDown
        # A node without a database has the gauge too, but has never sent a statement.
        expr: lobbyd_database_up == 0 and lobbyd_database_latency_seconds_count > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach the database, so saves fail and other changes wait in Redis"

      - alert: LobbydDatabaseBehind
        expr: max(lobbyd_database_lag_seconds) > 10
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The changes of the last {{ $value | humanizeDuration }} are only in Redis

      - alert: LobbydBacklogFull
        expr: max(lobbyd_partitions{state="full"}) > 0
        labels: { severity: critical }
        annotations:
          summary: Too many changes wait for the database, so {{ $value }} partitions refuse new ones

      - alert: LobbydOutboxBehind
        expr: max by (kind) (lobbyd_outbox_lag_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A job of the kind {{ $labels.kind }} has been waiting for {{ $value | humanizeDuration }}

      - alert: LobbydDeliverySlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(lobbyd_delivery_delay_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The slowest 1% of messages take over 500 ms to reach {{ $labels.instance }}

      - alert: LobbydPlayersTurnedAway
        expr: sum by (instance) (rate(lobbyd_closes_total{reason=~"full|try_again_later"}[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} closes new sockets with 1013"

      - alert: LobbydSweeperBehind
        expr: lobbyd_sweeper_lag_seconds > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.sweeper }} sweeper of {{ $labels.instance }} finishes no round

      - alert: LobbydNoFreeGameServer
        expr: sum(increase(lobbyd_server_events_total{event="none_free"}[5m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Matches found no free game server in their pool, and are called off unless one comes

      - alert: LobbydCertificateExpiring
        expr: (lobbyd_tls_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        labels: { severity: warning }
        annotations:
          summary: The certificate of {{ $labels.instance }} ends within 7 days

      - alert: LobbydCertificateNotLoaded
        expr: increase(lobbyd_tls_reloads_total{outcome="failed"}[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot use the new files of its certificate, and keeps the old one"

      - alert: LobbydWebhooksLate
        expr: histogram_quantile(0.9, sum by (le) (rate(lobbyd_webhook_lag_seconds_bucket[5m]))) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A tenth of webhooks reach the backend over 10 s late

      - alert: LobbydWebhooksFailing
        expr: sum(rate(lobbyd_webhooks_total{outcome=~"retried|failed"}[5m])) / sum(rate(lobbyd_webhooks_total[5m])) > 0.5
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The backend refuses most webhooks, so matches do not start

      - alert: LobbydAuditEntriesLost
        expr: sum(increase(lobbyd_audit_entries_total{event="dropped"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Entries of the audit trail were dropped while they waited for the database

      - alert: LobbydWebhooksLost
        expr: sum by (outcome) (increase(lobbyd_webhooks_total{outcome=~"failed|dropped|dropped_result"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Events that the backend never acknowledged were {{ $labels.outcome }}

      - alert: LobbydSettingsDiffer
        expr: max(lobbyd_settings_disagreements) > 0 or max(lobbyd_settings_refused) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The nodes' files differ, or a live change does not fit one of them
