# The JDK, Android's runtime, and their pools and event loops.

- name: JDK plumbing
  role: plumbing
  frames: [java.lang.*, java.util.concurrent.locks.*, java.util.concurrent.*Queue*, java.util.concurrent.*Deque*,
    java.util.concurrent.ForkJoinPool.*anagedBlock, java.util.concurrent.ForkJoinPool.compensatedBlock, java.io.*, java.nio.*,
    java.net.Socket*, java.net.ServerSocket*, java.net.*SocketImpl*, jdk.internal.misc.*, jdk.internal.vm.*, jdk.internal.reflect.*,
    jdk.internal.foreign.*, jdk.proxy*, sun.nio.*, sun.misc.*, sun.reflect.*, sun.security.ssl.*, com.sun.proxy.*, libcore.*, dalvik.*,
    "*$$SpringCGLIB$$*", "*$$EnhancerBy*", "*$$FastClassBy*", "*$HibernateProxy*", "*.$Proxy*", "*_ClientProxy.*", "*_Subclass.*",
    "*$ByteBuddy$*", "*$$_Weld*", "*$Intercepted*.*", "*$Definition$Exec.*", "*$$Lambda*"]
  example: |
    java.lang.Object.wait0
    java.lang.Object.wait
    java.lang.Object.wait
    java.lang.ref.NativeReferenceQueue.await
    java.lang.ref.ReferenceQueue.remove0

- name: JDK
  role: runtime
  frames: [java.*, javax.*, jakarta.*, jdk.*, sun.*, com.sun.*, com.ibm.oti.*, com.ibm.jvm.*, com.ibm.lang.*, openj9.*, android.*,
    androidx.*, com.android.*, scala.*, clojure.*, groovy.*]
  example: |
    jdk.internal.misc.Unsafe.park
    java.util.concurrent.locks.LockSupport.parkNanos
    java.util.concurrent.CompletableFuture$Signaller.block
    java.util.concurrent.ForkJoinPool.unmanagedBlock
    java.util.concurrent.ForkJoinPool.managedBlock

- name: idle pool worker
  role: idle
  frames:
    - java.util.concurrent.ThreadPoolExecutor.getTask
    - java.util.concurrent.ForkJoinPool.awaitWork
    - java.util.concurrent.DelayScheduler.loop
  example: |
    java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take
    java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.take
    java.util.concurrent.ThreadPoolExecutor.getTask
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run

- name: JVM housekeeping
  role: idle
  frames:
    - java.lang.ref.Reference$ReferenceHandler.run
    - java.lang.ref.*ReferenceQueue.remove
    - java.lang.Daemons$*
    - java.lang.VirtualThread.unblockVirtualThreads
    - java.lang.ProcessHandleImpl.waitForProcessExit*
    - sun.nio.ch.Poller.*Loop
    - sun.net.www.http.KeepAliveCache.run
    - sun.rmi.transport.tcp.TCPTransport.handleMessages
    - sun.rmi.transport.GC$Daemon.run
    - sun.awt.*Toolkit.run
    - sun.awt.AWTAutoShutdown.run
    - sun.java2d.Disposer.run
    - jdk.jfr.internal.*
    - jdk.internal.vm.ThreadDumper.*
    - jdk.internal.vm.ThreadSnapshot.*
    - sun.management.ThreadImpl.*
    - com.sun.jmx.remote.internal.*
  example: |
    java.lang.ref.Reference.waitForReferencePendingList
    java.lang.ref.Reference.processPendingReferences
    java.lang.ref.Reference$ReferenceHandler.run

- name: java.util.Timer
  role: client
  top: true
  waits: [condition]
  frames: [java.lang.Object.wait < java.util.TimerThread.mainLoop]
  remedy: Share one Timer or ScheduledExecutorService, or cancel each Timer when its work is done.
  example: |
    java.lang.Object.wait0
    java.lang.Object.wait
    java.lang.Object.wait
    java.util.TimerThread.mainLoop
    java.util.TimerThread.run

- name: java.net.http.HttpClient
  role: client
  frames: [jdk.internal.net.http.HttpClientImpl$SelectorManager.run]
  remedy: Build one HttpClient and share it. From JDK 21 a client can also be closed.
  example: |
    sun.nio.ch.EPoll.wait
    sun.nio.ch.EPollSelectorImpl.doSelect
    sun.nio.ch.SelectorImpl.lockAndDoSelect
    sun.nio.ch.SelectorImpl.select
    jdk.internal.net.http.HttpClientImpl$SelectorManager.run

- name: HTTP call
  role: blocking-call
  frames: [jdk.internal.net.http.HttpClientImpl.send, sun.net.www.http.HttpClient.parseHTTP]
  remedy: Give the request a time-out (HttpRequest.Builder.timeout, or HttpURLConnection.setReadTimeout).
  example: |
    java.util.concurrent.ForkJoinPool.managedBlock
    java.util.concurrent.CompletableFuture.waitingGet
    java.util.concurrent.CompletableFuture.get
    jdk.internal.net.http.HttpClientImpl.send
    jdk.internal.net.http.HttpClientFacade.send

- name: executor
  role: pool-worker
  frames: [java.util.concurrent.ThreadPoolExecutor.runWorker]
  example: |
    java.lang.ref.ReferenceQueue.remove
    com.mysql.cj.jdbc.AbandonedConnectionCleanupThread.run
    java.util.concurrent.ThreadPoolExecutor.runWorker
    java.util.concurrent.ThreadPoolExecutor$Worker.run
    java.lang.Thread.run

- name: fork-join pool
  role: pool-worker
  frames: [java.util.concurrent.ForkJoinPool.runWorker]
  example: |
    java.util.concurrent.ForkJoinTask.doExec
    java.util.concurrent.ForkJoinPool$WorkQueue.topLevelExec
    java.util.concurrent.ForkJoinPool.scan
    java.util.concurrent.ForkJoinPool.runWorker
    java.util.concurrent.ForkJoinWorkerThread.run

- name: HTTP request
  role: handler
  frames: [com.sun.net.httpserver.Filter$Chain.doFilter, jakarta.servlet.http.HttpServlet.service, javax.servlet.http.HttpServlet.service]
  example: |
    com.sun.net.httpserver.Filter$Chain.doFilter
    sun.net.httpserver.AuthFilter.doFilter
    com.sun.net.httpserver.Filter$Chain.doFilter
    sun.net.httpserver.ServerImpl$Exchange$LinkHandler.handle
    com.sun.net.httpserver.Filter$Chain.doFilter

- name: UI thread
  role: must-not-block
  frames: [java.awt.EventQueue.dispatchEvent, "*.dispatchEvent < java.awt.EventDispatchThread.pumpOneEventForFilters", android.app.ActivityThread.main]
  remedy: Move the call to a background thread or coroutine, and post its result to the UI thread.
  example: |
    java.security.AccessController.doPrivileged
    java.security.ProtectionDomain$JavaSecurityAccessImpl.doIntersectionPrivilege
    java.awt.EventQueue.dispatchEvent
    java.awt.EventDispatchThread.pumpOneEventForFilters
    java.awt.EventDispatchThread.pumpEventsForFilter

- name: idle UI thread
  role: idle
  frames: [java.awt.EventQueue.getNextEvent, android.os.MessageQueue.next]
  example: |
    java.util.concurrent.ForkJoinPool.managedBlock
    java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await
    java.awt.EventQueue.getNextEvent
    java.awt.EventDispatchThread.pumpOneEventForFilters
    java.awt.EventDispatchThread.pumpEventsForFilter

- name: ConcurrentHashMap's compute methods
  role: pins
  frames: [java.util.concurrent.ConcurrentHashMap.compute*, java.util.concurrent.ConcurrentHashMap.merge]
  remedy: The map holds a monitor while it calls your function. Load the value outside it, or store a future in the map.
  example: |
    java.util.concurrent.ConcurrentHashMap.computeIfAbsent

- name: a map that is not thread-safe
  role: spins
  top: true
  frames: [java.util.HashMap*.*, java.util.WeakHashMap.*, java.util.TreeMap.*]
  remedy: Threads that change such a map at once can corrupt it into a circle. Use a ConcurrentHashMap, or guard every use with one lock.
  example: |
    java.util.HashMap$TreeNode.root
    java.util.HashMap$TreeNode.putTreeVal

- name: a regular expression
  role: spins
  top: true
  frames: [java.util.regex.Pattern$*.match*]
  remedy: Some patterns backtrack without practical end. Take out nested repeats or make them possessive, and limit the input's length.
  example: |
    java.util.regex.Pattern$Loop.match
    java.util.regex.Pattern$GroupTail.match

- name: read of the request's body from its client
  role: client-io
  frames: [sun.net.httpserver.Request$ReadStream.read]
  example: sun.net.httpserver.Request$ReadStream.read

- name: write of the response to its client
  role: client-io
  frames: [sun.net.httpserver.Request$WriteStream.write]
  example: sun.net.httpserver.Request$WriteStream.write

- name: event loop
  role: must-not-block
  frames: ["*EventLoop.run"]
  remedy: Move the call to a worker pool, or use a non-blocking client.
  example: io.netty.channel.nio.NioEventLoop.run
