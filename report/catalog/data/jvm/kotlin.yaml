# Kotlin's standard library and kotlinx.coroutines.

- name: Kotlin plumbing
  role: plumbing
  frames: [kotlin.*, _COROUTINE.*]

- name: kotlinx
  role: runtime
  frames: [kotlinx.*]

- name: idle dispatcher thread
  role: idle
  top: true
  frames:
    - kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.tryPark
    - java.util.concurrent.locks.LockSupport.parkNanos < kotlinx.coroutines.DefaultExecutor.run

# Dispatchers.IO and limitedParallelism views share these threads, but put a frame of their own in between.
- name: Dispatchers.Default
  role: must-not-block
  frames: [kotlinx.coroutines.DispatchedTask.run < kotlinx.coroutines.scheduling.CoroutineScheduler.runSafely]
  remedy: Wrap the call in withContext(Dispatchers.IO), or use a suspending API. Replace runBlocking with a suspend call.

- name: Dispatchers.IO or a limitedParallelism view
  role: pool-worker
  limit: 64
  frames: [kotlinx.coroutines.internal.LimitedDispatcher*.run]
  remedy: >-
    Make the call faster or give it a time-out, and give it a Dispatchers.IO.limitedParallelism(n) view of its own, sized for what it calls.
