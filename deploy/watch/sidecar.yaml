# A service with taskdump watch beside it, for Kubernetes 1.29 or later. First:
#   kubectl create secret generic taskdump-watch --from-literal=TASKDUMP_WATCH_TOKEN="$(openssl rand -hex 32)"
# Add TASKDUMP_SERVER and TASKDUMP_TOKEN to that secret, or incidents end with the pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: checkout
  template:
    metadata:
      labels:
        app.kubernetes.io/name: checkout
        app.kubernetes.io/version: v42
    spec:
      terminationGracePeriodSeconds: 60
      # For a JVM, set shareProcessNamespace: true, and put --process=java in place of the URL below.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532 # --process needs both containers to have one user and group.
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: taskdump
          emptyDir: {} # It outlives the restarts of both containers.
        - name: taskdump-tmp
          emptyDir: {}
      initContainers:
        - name: taskdump
          image: registry.example.com/taskdump:latest
          restartPolicy: Always # It starts before the service, and is stopped after it.
          args:
            - watch
            - http://127.0.0.1:6060
            - --health=:8080/healthz
            - --service=$(SERVICE)
            - --release=$(RELEASE)
            - --out=/var/lib/taskdump
            - --max-disk=256MiB
            - --addr=:7071
          envFrom:
            - secretRef:
                name: taskdump-watch
          env:
            - name: TASKDUMP_ALERTMANAGER
              value: http://alertmanager.monitoring:9093
            - name: SERVICE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['app.kubernetes.io/name']
            - name: RELEASE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['app.kubernetes.io/version']
          ports:
            - name: taskdump
              containerPort: 7071
          resources:
            requests:
              cpu: 20m
              memory: 64Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: taskdump
              mountPath: /var/lib/taskdump
            - name: taskdump-tmp
              mountPath: /tmp
      containers:
        - name: checkout
          image: registry.example.com/checkout:v42
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
