rule_files: [../../../../deploy/watch/rules.yaml]
tests:
  - name: a watcher that is well raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="taskdump-watch"}', values: 1x60}
      - {series: 'taskdump_watch_target_up{service="shop",target="a"}', values: 1x20 0 0 1x40}
      - {series: taskdump_watch_targets, values: 1x60}
      - {series: taskdump_watch_failing_sources, values: 0x60}
      - {series: taskdump_watch_disk_failing, values: 0x60}
      - {series: taskdump_watch_unsaved_incidents, values: 0x60}
      - {series: taskdump_watch_pending_uploads, values: 0x20 1 1 0x40}
      - {series: taskdump_watch_alert_failures_total, values: 0x20 1x40}
    promql_expr_test:
      - {expr: 'count(max_over_time(ALERTS{alertstate="firing"}[1h]))', eval_time: 1h, exp_samples: []}
  - name: each rule fires
    interval: 1m
    input_series:
      - {series: 'up{job="taskdump-watch"}', values: 0x60}
      - {series: 'taskdump_watch_target_up{service="shop",target="a"}', values: 0x60}
      - {series: taskdump_watch_targets, values: 0x60}
      - {series: taskdump_watch_disk_failing, values: 1x60}
      - {series: taskdump_watch_pending_uploads, values: 1x60}
      - {series: taskdump_watch_alert_failures_total, values: 0+4x60}
      - {series: 'taskdump_watch_faults{service="shop",kind="leak",severity="warning"}', values: 1x60}
    promql_expr_test:
      - {expr: 'count(count by (alertname) (ALERTS{alertstate="firing"}))', eval_time: 1h, exp_samples: [{labels: "{}", value: 6}]}
