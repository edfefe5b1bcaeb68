# job.yaml, every night. Each run reads only the dumps that are new, and writes a report of its own.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: taskdump-nightly
spec:
  schedule: "0 4 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 43200
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4 # the same as N in --shard
      parallelism: 4
      backoffLimitPerIndex: 3
      podFailurePolicy:
        rules:
          - action: Ignore # An eviction is no failure; the next pod resumes.
            onPodConditions:
              - type: DisruptionTarget
                status: "True"
      activeDeadlineSeconds: 21600
      ttlSecondsAfterFinished: 259200
      template:
        metadata:
          labels:
            app.kubernetes.io/name: taskdump-batch
        spec:
          restartPolicy: Never
          serviceAccountName: taskdump-batch
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          volumes:
            - name: tmp
              emptyDir: {}
          initContainers:
            - name: batch
              image: &image registry.example.com/taskdump:latest
              args:
                - batch
                - $(DUMPS)
                - --out=$(RESULTS)
                - --pattern=$(PATTERN)
                - --shard=/4 # I is JOB_COMPLETION_INDEX
                - --run=$(JOB_UID)
              envFrom: &settings
                - configMapRef:
                    name: taskdump-batch
                - secretRef:
                    name: taskdump-batch
                    optional: true
              env: &job
                - name: JOB_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
                - name: JOB_UID
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
              resources: &resources
                requests:
                  cpu: "2"
                  memory: 512Mi
                limits:
                  cpu: "2" # Go sets the number of workers by this.
                  memory: 2Gi
              securityContext: &restricted
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts: &mounts
                - name: tmp
                  mountPath: /tmp
          # Each pod tries to merge. The last one to finish finds every shard, and writes the report.
          containers:
            - name: merge
              image: *image
              args:
                - merge
                - $(RESULTS)
                - --if-complete
                - --output=$(REPORTS)/$(JOB_NAME).html
              envFrom: *settings
              env: *job
              resources: *resources
              securityContext: *restricted
              volumeMounts: *mounts
