# Functions that the diagnosis asks for by name.

- { name: runBlocking, role: landmark, frames: [kotlinx.coroutines.BlockingCoroutine.joinBlocking], example: kotlinx.coroutines.BlockingCoroutine.joinBlocking }
- { name: coroutine thread, role: landmark, frames: [kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.run], example: kotlinx.coroutines.scheduling.CoroutineScheduler$Worker.run }
- { name: Object.wait, role: landmark, frames: [java.lang.Object.wait0], example: java.lang.Object.wait0 }
- name: subtask
  role: landmark
  frames: [java.util.concurrent.FutureTask.get, java.util.concurrent.ExecutorCompletionService.take]
  example: java.util.concurrent.FutureTask.get
- name: pool growth
  role: landmark
  frames: [java.util.concurrent.ThreadPoolExecutor.addWorker, java.util.concurrent.ForkJoinPool.createWorker]
  example: java.util.concurrent.ThreadPoolExecutor.addWorker
- name: virtual thread helper
  role: landmark
  frames: [java.lang.VirtualThread.unblockVirtualThreads, sun.nio.ch.Poller.*Loop, sun.nio.ch.Poller.poll]
  example: java.lang.VirtualThread.unblockVirtualThreads

- name: future's callback
  role: landmark
  frames: [java.util.concurrent.CompletableFuture.postComplete]
  example: |
    java.util.concurrent.CompletableFuture$UniApply.tryFire
    java.util.concurrent.CompletableFuture.postComplete
    java.util.concurrent.CompletableFuture.complete
- name: flow to its end
  role: landmark
  frames: [kotlinx.coroutines.flow.FlowKt__CollectionKt.to*, kotlinx.coroutines.flow.FlowKt__ReduceKt.single*, kotlinx.coroutines.flow.FlowKt__ReduceKt.last*]
  example: kotlinx.coroutines.flow.FlowKt__CollectionKt.toCollection
