# Run by scripts/lint-deploy, with `promtool test rules`.
rule_files: [alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a node that drains for a deploy wakes nobody
    interval: 30s
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1 1 0 1 1 1 }
      - { series: 'lobbyd_ready{instance="b"}', values: 1 1 1 0 1 1 }
      - { series: 'up{job="lobbyd",instance="a"}', values: 1 1 1 0 1 1 }
    promql_expr_test:
      - {
          expr: 'count_over_time(ALERTS{alertstate="firing"}[3m])',
          eval_time: 150s,
          exp_samples: [],
        }

  - name: an outage of Redis is critical
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1 0x15 }
      - { series: 'lobbyd_requests_total{op="ping",outcome="ok"}', values: 0+300x15 }
      - { series: 'lobbyd_requests_total{op="chat.send",outcome="unavailable"}', values: 0+100x15 }
      - { series: 'lobbyd_sweeper_lag_seconds{instance="a",sweeper="presence"}', values: 0+60x15 }
    promql_expr_test:
      - expr: count by (alertname, severity) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="LobbydNoNodeReady",severity="critical"}', value: 1 }
          - { labels: '{alertname="LobbydRequestsUnavailable",severity="critical"}', value: 1 }
          - { labels: '{alertname="LobbydNodeNotReady",severity="warning"}', value: 1 }
          - { labels: '{alertname="LobbydSweeperBehind",severity="warning"}', value: 1 }

  - name: one internal error, panic or reset is noticed, and then forgotten
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x30 }
      - { series: 'lobbyd_requests_total{op="room.join",outcome="internal"}', values: _x5 1x25 }
      - { series: 'lobbyd_gaps_total{reason="reset"}', values: 0x4 1x25 }
      - { series: 'lobbyd_worker_panics_total{worker="log_feed"}', values: _x5 1x25 }
      - { series: 'lobbyd_worker_panics_total{worker="batcher"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="LobbydInternalErrors"}', value: 1 }
          - { labels: '{alertname="LobbydHistoryLost"}', value: 1 }
          - { labels: '{alertname="LobbydWorkerPanicked"}', value: 1 }
      - { expr: ALERTS, eval_time: 20m, exp_samples: [] }

  - name: lasting trouble raises each of the others
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x20 }
      - { series: 'up{job="lobbyd",instance="b"}', values: 0x20 }
      - { series: 'lobbyd_redis_latency_seconds_bucket{le="0.1"}', values: 0+90x20 }
      - { series: 'lobbyd_redis_latency_seconds_bucket{le="0.2"}', values: 0+100x20 }
      - { series: 'lobbyd_redis_latency_seconds_bucket{le="+Inf"}', values: 0+100x20 }
      - { series: 'lobbyd_delivery_delay_seconds_bucket{le="1"}', values: 0+100x20 }
      - { series: 'lobbyd_delivery_delay_seconds_bucket{le="+Inf"}', values: 0+100x20 }
      - { series: 'lobbyd_webhook_lag_seconds_bucket{le="20"}', values: 0+1x20 }
      - { series: 'lobbyd_webhook_lag_seconds_bucket{le="+Inf"}', values: 0+1x20 }
      - { series: 'lobbyd_webhooks_total{outcome="delivered"}', values: 0+1x20 }
      - { series: 'lobbyd_webhooks_total{outcome="failed"}', values: 0+9x20 }
      - { series: 'lobbyd_redis_reconnects_total{link="subscriber"}', values: 0+1x20 }
      - { series: 'lobbyd_closes_total{reason="full"}', values: 0+600x20 }
      - { series: lobbyd_history_trims_total, values: 0+1x20 }
      - { series: 'lobbyd_audit_entries_total{event="dropped"}', values: 0+1x20 }
      - { series: lobbyd_redis_memory_ratio, values: 0.95x20 }
      - { series: lobbyd_redis_evicts, values: 1x20 }
      - { series: 'lobbyd_outbox_lag_seconds{kind="link"}', values: 0+60x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="LobbydNodeDown"}', value: 1 }
          - { labels: '{alertname="LobbydRedisSlow"}', value: 1 }
          - { labels: '{alertname="LobbydDeliverySlow"}', value: 1 }
          - { labels: '{alertname="LobbydWebhooksLate"}', value: 1 }
          - { labels: '{alertname="LobbydWebhooksFailing"}', value: 1 }
          - { labels: '{alertname="LobbydWebhooksLost"}', value: 1 }
          - { labels: '{alertname="LobbydAuditEntriesLost"}', value: 1 }
          - { labels: '{alertname="LobbydRedisLinkFlapping"}', value: 1 }
          - { labels: '{alertname="LobbydPlayersTurnedAway"}', value: 1 }
          - { labels: '{alertname="LobbydHistoryTrimmed"}', value: 1 }
          - { labels: '{alertname="LobbydRedisNearlyFull"}', value: 1 }
          - { labels: '{alertname="LobbydRedisEvicts"}', value: 1 }
          - { labels: '{alertname="LobbydOutboxBehind"}', value: 1 }

  - name: a node without a database raises none of its alerts
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x20 }
      - { series: 'lobbyd_database_up{instance="a"}', values: 0x20 }
      - { series: 'lobbyd_database_latency_seconds_count{instance="a"}', values: 0x20 }
      - { series: 'lobbyd_database_lag_seconds{instance="a"}', values: 0x20 }
      - { series: 'lobbyd_data_losses_total{instance="a",store="redis"}', values: 0x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 8m, exp_samples: [] }

  - name: a long outage of the database delays changes, and then fills the backlog
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x20 }
      - { series: 'lobbyd_database_up{instance="a"}', values: 1 0x11 1x8 }
      - { series: 'lobbyd_database_latency_seconds_count{instance="a"}', values: 500x20 }
      - { series: 'lobbyd_database_lag_seconds{instance="a"}', values: 0+60x12 0x8 }
      - { series: 'lobbyd_partitions{instance="a",state="full"}', values: 0x8 3x3 0x8 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="LobbydDatabaseDown"}', value: 1 }
          - { labels: '{alertname="LobbydDatabaseBehind"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing",alertname="LobbydBacklogFull"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="LobbydBacklogFull"}', value: 1 }
      - { expr: ALERTS, eval_time: 15m, exp_samples: [] }

  - name: a loss is noticed on an old node and on a new one, and only a long load is an alert of its own
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x40 }
      - { series: 'lobbyd_data_losses_total{instance="a",store="database"}', values: 0x14 2x25 }
      - { series: 'lobbyd_data_losses_total{instance="b",store="redis"}', values: _x15 64x25 }
      - { series: 'lobbyd_partitions{instance="b",state="loading"}', values: _x15 64x7 0x17 }
    promql_expr_test:
      - expr: count by (alertname, store) (ALERTS{alertstate="firing"})
        eval_time: 17m
        exp_samples:
          - { labels: '{alertname="LobbydDataLost",store="database"}', value: 1 }
          - { labels: '{alertname="LobbydDataLost",store="redis"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing",alertname="LobbydLoadSlow"})
        eval_time: 21m
        exp_samples:
          - { labels: '{alertname="LobbydLoadSlow"}', value: 1 }
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: a certificate is an alert in its last week, and a node without one raises none
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x20 }
      - { series: 'lobbyd_tls_expiry_timestamp_seconds{instance="a"}', values: 605400x20 }
      - { series: 'lobbyd_tls_expiry_timestamp_seconds{instance="b"}', values: 0x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 5m, exp_samples: [] }
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="LobbydCertificateExpiring",instance="a"}', value: 1 }

  - name: a pool that runs out is an alert until its matches find servers again
    interval: 1m
    input_series:
      - { series: 'lobbyd_ready{instance="a"}', values: 1x20 }
      - { series: 'lobbyd_server_events_total{instance="a",event="assigned"}', values: 0+9x20 }
      - { series: 'lobbyd_server_events_total{instance="a",event="none_free"}', values: 0x5 3x14 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 5m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="LobbydNoFreeGameServer"}', value: 1 }
      - { expr: ALERTS, eval_time: 15m, exp_samples: [] }
