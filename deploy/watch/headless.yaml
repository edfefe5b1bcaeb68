# For one watcher of all the pods of a service: taskdump watch --dns checkout-pods:6060
apiVersion: v1
kind: Service
metadata:
  name: checkout-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true # A pod that hangs fails its readiness probe, and must still be watched.
  selector:
    app.kubernetes.io/name: checkout
