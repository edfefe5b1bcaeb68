# Prometheus rules for taskdump watch, which is scraped as the job taskdump-watch with honor_labels: true.
# Faults need no rule: the watcher sends them to Alertmanager itself, with their cause.
groups:
  - name: taskdump-watch
    rules:
      - alert: TaskdumpFaultNotDelivered
        expr: taskdump_watch_faults > 0 and ignoring (service, kind, severity) increase(taskdump_watch_alert_failures_total[5m]) > 2
        for: 5m
        annotations:
          summary: "{{ $labels.service }} has a fault of kind {{ $labels.kind }}, and its watcher cannot reach Alertmanager"
      - alert: TaskdumpTargetSilent
        expr: taskdump_watch_target_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} of {{ $labels.service }} gives no dumps; the watcher's log says why"
      - alert: TaskdumpWatcherDown
        expr: up{job="taskdump-watch"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The watcher {{ $labels.instance }} is down"
      - alert: TaskdumpTargetsMissing
        expr: taskdump_watch_targets == 0 or taskdump_watch_failing_sources > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The watcher {{ $labels.instance }} cannot find all its targets"
      - alert: TaskdumpDiskFailing
        expr: taskdump_watch_disk_failing > 0 or taskdump_watch_unsaved_incidents > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The watcher {{ $labels.instance }} cannot save; what is only in its memory is lost if it restarts"
      - alert: TaskdumpUploadsWaiting
        expr: taskdump_watch_pending_uploads > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The watcher {{ $labels.instance }} cannot upload its incidents"
