# Servers, event loops and their threads.

# The last two patterns are for releases that used the JDK's executor.
- name: Tomcat request
  role: server-worker
  limit: 200
  frames:
    - org.apache.tomcat.util.threads.ThreadPoolExecutor.runWorker
    - org.apache.tomcat.util.net.SocketProcessorBase.run < java.util.concurrent.ThreadPoolExecutor.runWorker
    - org.apache.tomcat.util.threads.TaskQueue.* < java.util.concurrent.ThreadPoolExecutor.getTask
  remedy: >-
    Give the slow call a time-out, or limit how many requests may make it. Raise maxThreads (server.tomcat.threads.max in Spring Boot)
    only if what they call has room.

- name: Jetty
  role: server-worker
  limit: 200
  frames: [org.eclipse.jetty.util.thread.QueuedThreadPool$Runner.run]
  remedy: >-
    Give the slow call a time-out, or limit it with QoSHandler. Raise QueuedThreadPool's maxThreads only if what they call has room.

- name: Undertow or JBoss worker pool
  role: pool-worker
  frames: [org.jboss.threads.EnhancedQueueExecutor$ThreadBody.run]
  remedy: Give the slow call a time-out. Raise Undertow.Builder.setWorkerThreads only if what they call has room.

- name: idle server thread
  role: idle
  top: true
  frames:
    - org.apache.tomcat.util.threads.TaskQueue.take
    - org.apache.tomcat.util.threads.TaskQueue.poll
    - org.apache.catalina.core.StandardServer.await
    - org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread.*ait*
    - org.eclipse.jetty.util.BlockingArrayQueue.* < org.eclipse.jetty.util.thread.QueuedThreadPool*.idleJobPoll
    - org.eclipse.jetty.util.thread.QueuedThreadPool*.idleJobPoll
    - org.eclipse.jetty.util.thread.QueuedThreadPool.join
    - org.jboss.threads.EnhancedQueueExecutor$PoolThreadNode.park
    - java.util.concurrent.locks.LockSupport.park* < org.jboss.threads.EnhancedQueueExecutor$ThreadBody.run
    - org.jboss.threads.EnhancedQueueExecutor$SchedulerTask.run

- name: acceptor or selector
  role: idle
  top: true
  waits: [poll, nothing, unknown]
  frames:
    - org.apache.tomcat.util.net.NioEndpoint$Poller.run
    - org.apache.tomcat.util.net.NioEndpoint.serverSocketAccept
    - org.eclipse.jetty.io.ManagedSelector*elect
    - org.xnio.nio.WorkerThread.run

# Several acceptors take turns at the channel's lock, so this one names no wait.
- name: Jetty acceptor
  role: idle
  top: true
  frames: [org.eclipse.jetty.server.ServerConnector.accept]

- name: HTTP request
  role: handler
  frames:
    - org.apache.catalina.connector.CoyoteAdapter.service
    - org.eclipse.jetty.server.Server.handle
    - io.undertow.server.Connectors.executeRootHandler

- name: gRPC request
  role: handler
  frames: [io.grpc.stub.ServerCalls$UnaryServerCallHandler$UnaryServerCallListener.onHalfClose]

- name: Undertow I/O
  role: must-not-block
  frames: [org.xnio.nio.WorkerThread.run]
  remedy: Hand the request to a worker with exchange.dispatch, or wrap the handler in a BlockingHandler.

- name: Vert.x event loop
  role: must-not-block
  frames: [io.vertx.core.net.impl.VertxHandler.channelRead]
  remedy: Compose the future instead of waiting for it, or move the call into executeBlocking, a blockingHandler or a worker verticle.

# The leading star also finds the copies of Netty that gRPC and others shade.
- name: Netty event loop
  role: must-not-block
  frames: ["*.channel.nio.NioEventLoop.run", "*.channel.epoll.EpollEventLoop.run", "*.channel.kqueue.KQueueEventLoop.run",
    "*.channel.SingleThreadIoEventLoop.run"]
  remedy: >-
    Use an asynchronous API, or move the call to another executor: Schedulers.boundedElastic() in Reactor, executeBlocking in Vert.x,
    Dispatchers.IO in Ktor.

- name: Netty executor group
  role: pool-worker
  frames: [io.netty.util.concurrent.DefaultEventExecutor.run]

- name: idle Netty thread
  role: idle
  frames: ["*.channel.nio.NioEventLoop.select", "*.channel.nio.NioIoHandler.select", "*.channel.epoll.Native.epoll*Wait*",
    "*.channel.kqueue.Native.keventWait", io.netty.channel.uring.Native.ioUringEnter, "*.util.concurrent.*EventExecutor.takeTask",
    "java.lang.Thread.sleep < *.util.concurrent.SingleThreadEventExecutor.confirmShutdown"]

- name: HashedWheelTimer
  role: client
  frames: [io.netty.util.HashedWheelTimer$Worker.waitForNextTick]
  remedy: Share one timer, or the client that owns it (in Lettuce, one ClientResources), and stop it when done.
