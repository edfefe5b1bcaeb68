# Kotlin's standard library and kotlinx.coroutines.

- name: Kotlin plumbing
  role: plumbing
  frames: [kotlin.*, _COROUTINE.*]
  example: |
    io.ktor.network.selector.ActorSelectorManager.access$select
    io.ktor.network.selector.ActorSelectorManager$select$1.invokeSuspend
    kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith
    kotlinx.coroutines.DispatchedTask.run
    kotlinx.coroutines.internal.LimitedDispatcher$Worker.run

- name: kotlinx
  role: runtime
  frames: [kotlinx.*]
  example: |
    kotlinx.coroutines.channels.BufferedChannel.receiveCatchingOnNoWaiterSuspend-GKJJFZk
    kotlinx.coroutines.channels.BufferedChannel.receiveCatching-JP2dKIU$suspendImpl
    io.ktor.server.cio.backend.ServerPipelineKt$pipelineWriterLoop$child$1.invokeSuspend
    kotlinx.coroutines.TimeoutKt.withTimeoutOrNull
    io.ktor.server.cio.backend.ServerPipelineKt.pipelineWriterLoop-dWUq8MI

- name: idle dispatcher thread
  role: idle
  top: true
  frames:
    - kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.tryPark
    - java.util.concurrent.locks.LockSupport.parkNanos < kotlinx.coroutines.DefaultExecutor.run
  example: |
    java.util.concurrent.locks.LockSupport.parkNanos
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.park
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.tryPark
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.runWorker
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.run

# Dispatchers.IO and limitedParallelism views share these threads, but put a frame of their own in between.
- name: Dispatchers.Default
  role: must-not-block
  frames: [kotlinx.coroutines.DispatchedTask.run < kotlinx.coroutines.scheduling.CoroutineScheduler.runSafely]
  remedy: Wrap the call in withContext(Dispatchers.IO), or use a suspending API.
  example: |
    kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith
    kotlinx.coroutines.DispatchedTask.run
    kotlinx.coroutines.scheduling.CoroutineScheduler.runSafely
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.executeTask
    kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.runWorker

- name: Dispatchers.IO or a limitedParallelism view
  role: pool-worker
  limit: 64
  frames: [kotlinx.coroutines.internal.LimitedDispatcher*.run]
  remedy: >-
    Give this work a Dispatchers.IO.limitedParallelism(n) view of its own, sized for what it calls.
  example: |
    kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith
    kotlinx.coroutines.DispatchedTask.run
    kotlinx.coroutines.internal.LimitedDispatcher$Worker.run
    kotlinx.coroutines.scheduling.TaskImpl.run
    kotlinx.coroutines.scheduling.CoroutineScheduler.runSafely

- name: coroutine dump
  role: idle
  frames: [kotlinx.coroutines.debug.DebugProbes.dumpCoroutines*]
  example: |
    kotlinx.coroutines.debug.internal.DebugProbesImpl.dumpCoroutinesSynchronized
    kotlinx.coroutines.debug.internal.DebugProbesImpl.dumpCoroutines
    kotlinx.coroutines.debug.DebugProbes.dumpCoroutines

- name: flow shared by stateIn or shareIn
  role: connection
  frames: [kotlinx.coroutines.flow.FlowKt__ShareKt$launchSharing*]
  remedy: Each call of stateIn or shareIn starts a coroutine that lives as long as its scope. Call it once and keep the flow, or use first() for a single value.
  example: |
    kotlinx.coroutines.flow.FlowKt__EmittersKt$onStart$$inlined$unsafeFlow$1.collect
    kotlinx.coroutines.flow.FlowKt__ShareKt$launchSharingDeferred$1.invokeSuspend
