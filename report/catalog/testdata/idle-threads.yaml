# Real stacks of pool and event loop threads that had nothing to do, cut off below the pool's own frame.

- pool: executor
  wait: runtime
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await
    java.lang.ref.ReferenceQueue.await
    java.lang.ref.ReferenceQueue.remove0
    java.lang.ref.ReferenceQueue.remove
    com.mysql.cj.jdbc.AbandonedConnectionCleanupThread.run
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run

- pool: fork-join pool
  wait: receive
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkUntil
    java.util.concurrent.ForkJoinPool.awaitWork
    java.util.concurrent.ForkJoinPool.runWorker
    java.util.concurrent.ForkJoinWorkerThread.run

- pool: executor
  wait: receive
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.awaitNanos
    java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take
    java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take
    java.util.concurrent.ThreadPoolExecutor.getTask
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run

- pool: executor
  wait: condition
  stack: |
    java.lang.Object.wait0
    java.lang.Object.wait
    java.lang.Object.wait
    okhttp3.internal.concurrent.TaskRunner$RealBackend.coordinatorWait
    okhttp3.internal.concurrent.TaskRunner.awaitTaskToRun
    okhttp3.internal.concurrent.TaskRunner$runnable$1.run
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run

- pool: Netty event loop
  wait: poll
  stack: |
    io.netty.channel.epoll.Native.epollWait
    io.netty.channel.epoll.Native.epollWait
    io.netty.channel.epoll.Native.epollWait
    io.netty.channel.epoll.EpollEventLoop.epollWaitNoTimerChange
    io.netty.channel.epoll.EpollEventLoop.run
    io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Dispatchers.IO or a limitedParallelism view
  wait: poll
  stack: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    io.ktor.network.selector.ActorSelectorManager.select
    io.ktor.network.selector.ActorSelectorManager.access$select
    io.ktor.network.selector.ActorSelectorManager$select$1.invokeSuspend
    kotlin.coroutines.jvm.internal.BaseContinuationImpl.resumeWith
    kotlinx.coroutines.DispatchedTask.run
    kotlinx.coroutines.internal.LimitedDispatcher$Worker.run
    kotlinx.coroutines.scheduling.TaskImpl.run

- pool: Netty event loop
  wait: poll
  stack: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    io.netty.channel.nio.SelectedSelectionKeySetSelector.select
    io.netty.channel.nio.NioIoHandler.select
    io.netty.channel.nio.NioIoHandler.run
    io.netty.channel.SingleThreadIoEventLoop.runIo
    io.netty.channel.SingleThreadIoEventLoop.run
    io.netty.util.concurrent.SingleThreadEventExecutor$5.run

- pool: Jetty thread pool
  wait: condition
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.awaitNanos
    org.eclipse.jetty.util.BlockingArrayQueue.poll
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.idleJobPoll
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: Jetty thread pool
  wait: poll
  stack: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    org.eclipse.jetty.io.ManagedSelector.nioSelect
    org.eclipse.jetty.io.ManagedSelector.select
    org.eclipse.jetty.io.ManagedSelector$SelectorProducer.select
    org.eclipse.jetty.io.ManagedSelector$SelectorProducer.produce
    org.eclipse.jetty.util.thread.strategy.EatWhatYouKill.produceTask
    org.eclipse.jetty.util.thread.strategy.EatWhatYouKill.doProduce
    org.eclipse.jetty.util.thread.strategy.EatWhatYouKill.tryProduce
    org.eclipse.jetty.util.thread.strategy.EatWhatYouKill.produce
    org.eclipse.jetty.util.thread.QueuedThreadPool.runJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: Jetty thread pool
  wait: poll
  stack: |
    sun.nio.ch.Net.accept
    sun.nio.ch.ServerSocketChannelImpl.implAccept
    sun.nio.ch.ServerSocketChannelImpl.accept
    org.eclipse.jetty.server.ServerConnector.accept
    org.eclipse.jetty.server.AbstractConnector$Acceptor.run
    org.eclipse.jetty.util.thread.QueuedThreadPool.runJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: Jetty thread pool
  wait: lock
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.park
    java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire
    java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire
    java.util.concurrent.locks.ReentrantLock$Sync.lock
    java.util.concurrent.locks.ReentrantLock.lock
    sun.nio.ch.ServerSocketChannelImpl.accept
    org.eclipse.jetty.server.ServerConnector.accept
    org.eclipse.jetty.server.AbstractConnector$Acceptor.run
    org.eclipse.jetty.util.thread.QueuedThreadPool.runJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: Jetty thread pool
  wait: receive
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.LinkedTransferQueue$DualNode.await
    java.util.concurrent.SynchronousQueue$Transferer.xferLifo
    java.util.concurrent.SynchronousQueue.xfer
    java.util.concurrent.SynchronousQueue.poll
    org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread.reservedWait
    org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread.run
    org.eclipse.jetty.util.thread.QueuedThreadPool.runJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: executor
  wait: condition
  stack: |
    java.lang.Object.wait0
    java.lang.Object.wait
    java.lang.Object.wait
    okhttp3.internal.connection.RealConnectionPool.lambda$new$0
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run

- pool: Tomcat request pool
  wait: receive
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.park
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionNode.block
    java.util.concurrent.ForkJoinPool.unmanagedBlock
    java.util.concurrent.ForkJoinPool.managedBlock
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await
    java.util.concurrent.LinkedBlockingQueue.take
    org.apache.tomcat.util.threads.TaskQueue.take
    org.apache.tomcat.util.threads.TaskQueue.take
    java.util.concurrent.ThreadPoolExecutor.getTask

- pool: Netty event loop
  wait: poll
  stack: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    io.netty.channel.nio.SelectedSelectionKeySetSelector.select
    io.netty.channel.nio.NioEventLoop.select
    io.netty.channel.nio.NioEventLoop.run
    io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Netty event loop
  wait: poll
  stack: |
    io.netty.channel.epoll.Native.epollWait0
    io.netty.channel.epoll.Native.epollWait
    io.netty.channel.epoll.EpollEventLoop.epollWait
    io.netty.channel.epoll.EpollEventLoop.run
    io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Netty executor group
  wait: receive
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.park
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionNode.block
    java.util.concurrent.ForkJoinPool.unmanagedBlock
    java.util.concurrent.ForkJoinPool.managedBlock
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await
    java.util.concurrent.LinkedBlockingQueue.take
    io.netty.util.concurrent.SingleThreadEventExecutor.takeTask
    io.netty.util.concurrent.DefaultEventExecutor.run
    io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Netty event loop
  wait: timer
  stack: |
    java.lang.Thread.sleep0
    java.lang.Thread.sleep
    io.netty.util.concurrent.SingleThreadEventExecutor.confirmShutdown
    io.netty.channel.nio.NioEventLoop.run
    io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Jetty thread pool
  wait: permit
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire
    java.util.concurrent.locks.AbstractQueuedSynchronizer.tryAcquireSharedNanos
    java.util.concurrent.Semaphore.tryAcquire
    org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread.waitForTask
    org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread.run
    org.eclipse.jetty.util.thread.QueuedThreadPool.runJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.doRunJob
    org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run
    java.lang.Thread.run

- pool: Netty event loop
  wait: nothing
  stack: |
    io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait
    io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait
    io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait
    io.grpc.netty.shaded.io.netty.channel.epoll.EpollEventLoop.epollWaitNoTimerChange
    io.grpc.netty.shaded.io.netty.channel.epoll.EpollEventLoop.run
    io.grpc.netty.shaded.io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Netty event loop
  wait: nothing
  stack: |
    io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait0
    io.grpc.netty.shaded.io.netty.channel.epoll.Native.epollWait
    io.grpc.netty.shaded.io.netty.channel.epoll.EpollEventLoop.epollWait
    io.grpc.netty.shaded.io.netty.channel.epoll.EpollEventLoop.run
    io.grpc.netty.shaded.io.netty.util.concurrent.SingleThreadEventExecutor$4.run

- pool: Undertow I/O loop
  wait: poll
  stack: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    org.xnio.nio.WorkerThread.run

- pool: Undertow or JBoss worker pool
  wait: parked
  stack: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    org.jboss.threads.EnhancedQueueExecutor$PoolThreadNode.park
    org.jboss.threads.EnhancedQueueExecutor$ThreadBody.run
    org.xnio.XnioWorker$WorkerThreadFactory$1$1.run
