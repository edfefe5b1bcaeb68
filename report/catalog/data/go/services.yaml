# Kubernetes controllers, telemetry and servers other than net/http.

- name: idle controller loop
  role: idle
  top: true
  waits: [select, receive, channel, condition, join, parked]
  frames:
    - k8s.io/client-go/util/workqueue.(*Type*).Get
    - k8s.io/client-go/tools/cache.(*DeltaFIFO).Pop
    - k8s.io/client-go/tools/cache.(*RealFIFO).Pop*
    - k8s.io/apimachinery/pkg/util/wait.BackoffUntil*
    - k8s.io/apimachinery/pkg/util/wait.JitterUntil

