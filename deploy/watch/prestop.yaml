# A last capture before the kubelet stops the service, as it does when a liveness probe fails. For sidecar.yaml:
#   kubectl patch deployment checkout --patch-file prestop.yaml
# The service's image needs sh and curl. The hook delays each stop by about 10 s, and by 25 s at most.
spec:
  template:
    spec:
      containers:
        - name: checkout
          env:
            - name: TASKDUMP_WATCH_TOKEN
              valueFrom:
                secretKeyRef:
                  name: taskdump-watch
                  key: TASKDUMP_WATCH_TOKEN
          lifecycle:
            preStop:
              exec:
                command:
                  - sh
                  - -c
                  - 'echo "Authorization: Bearer $TASKDUMP_WATCH_TOKEN" | curl -sS --noproxy 127.0.0.1 --max-time 25 -X POST -H @- http://127.0.0.1:7071/capture || true'
