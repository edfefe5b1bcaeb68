# The JDK, Android's runtime, and their pools and event loops.

- name: JDK plumbing
  role: plumbing
  frames: [java.lang.*, java.util.concurrent.locks.*, java.util.concurrent.*Queue*, java.util.concurrent.*Deque*,
    java.util.concurrent.ForkJoinPool.*anagedBlock, java.util.concurrent.ForkJoinPool.compensatedBlock, java.io.*, java.nio.*,
    java.net.Socket*, java.net.ServerSocket*, java.net.*SocketImpl*, jdk.internal.misc.*, jdk.internal.vm.*, jdk.internal.reflect.*,
    jdk.internal.foreign.*, jdk.proxy*, sun.nio.*, sun.misc.*, sun.reflect.*, sun.security.ssl.*, com.sun.proxy.*, libcore.*, dalvik.*,
    "*$$SpringCGLIB$$*", "*$$EnhancerBy*", "*$$FastClassBy*", "*$HibernateProxy*"]

- name: JDK
  role: runtime
  frames: [java.*, javax.*, jakarta.*, jdk.*, sun.*, com.sun.*, com.ibm.oti.*, com.ibm.jvm.*, com.ibm.lang.*, openj9.*, android.*,
    androidx.*, com.android.*, scala.*, clojure.*, groovy.*]

- name: idle pool worker
  role: idle
  frames:
    - java.util.concurrent.ThreadPoolExecutor.getTask
    - java.util.concurrent.ForkJoinPool.awaitWork
    - java.util.concurrent.DelayScheduler.loop

- name: JVM housekeeping
  role: idle
  frames:
    - java.lang.ref.Reference$ReferenceHandler.run
    - java.lang.ref.ReferenceQueue.remove
    - java.lang.Daemons$*
    - java.lang.VirtualThread.unblockVirtualThreads
    - java.lang.ProcessHandleImpl.waitForProcessExit*
    - sun.nio.ch.Poller.*Loop
    - sun.net.www.http.KeepAliveCache.run
    - sun.rmi.transport.*
    - sun.awt.*
    - sun.java2d.Disposer.run
    - jdk.jfr.internal.*
    - jdk.internal.vm.ThreadDumper.*
    - jdk.internal.vm.ThreadSnapshot.*
    - sun.management.ThreadImpl.*
    - com.sun.jmx.remote.internal.*

- name: java.util.Timer
  role: client
  top: true
  waits: [condition]
  frames: [java.lang.Object.wait < java.util.TimerThread.mainLoop]
  remedy: Share one Timer or ScheduledExecutorService, or cancel each Timer when its work is done.

- name: java.net.http.HttpClient
  role: client
  frames: [jdk.internal.net.http.HttpClientImpl$SelectorManager.run]
  remedy: Build one HttpClient and share it. From JDK 21 a client can also be closed.

- name: HTTP call
  role: blocking-call
  frames: [jdk.internal.net.http.HttpClientImpl.send, sun.net.www.http.HttpClient.parseHTTP]
  remedy: Give the request a time-out (HttpRequest.Builder.timeout, or HttpURLConnection.setReadTimeout).

- name: executor
  role: pool-worker
  frames: [java.util.concurrent.ThreadPoolExecutor.runWorker]

- name: fork-join pool
  role: pool-worker
  frames: [java.util.concurrent.ForkJoinPool.runWorker]

- name: HTTP request
  role: handler
  frames: [com.sun.net.httpserver.Filter$Chain.doFilter, jakarta.servlet.http.HttpServlet.service, javax.servlet.http.HttpServlet.service]

- name: UI thread
  role: must-not-block
  frames: [java.awt.EventQueue.dispatchEvent, android.app.ActivityThread.main]
  remedy: Move the call to a background thread or coroutine, and post its result to the UI thread.

- name: idle UI thread
  role: idle
  frames: [java.awt.EventQueue.getNextEvent, android.os.MessageQueue.next]

- name: ConcurrentHashMap's compute methods
  role: pins
  frames: [java.util.concurrent.ConcurrentHashMap.compute*, java.util.concurrent.ConcurrentHashMap.merge]
  remedy: The map holds a monitor while it calls your function. Load the value outside it, or store a future in the map.
