# Clients of HTTP, gRPC and Kafka.

- name: Apache HttpClient 4 pool
  role: pool-acquire
  top: true
  waits: [condition]
  limit: 2
  frames: [org.apache.http.pool.AbstractConnPool.getPoolEntryBlocking]
  related: [org.apache.http.protocol.HttpRequestExecutor.execute, org.apache.http.conn.EofSensorInputStream.read,
    org.apache.http.impl.execchain.MainClientExec.establishRoute]
  remedy: Close every response, and set a connection request time-out. Then raise setMaxConnPerRoute, which is 2 by default.

- name: Apache HttpClient 5 pool
  role: pool-acquire
  waits: [condition]
  limit: 5
  frames: [org.apache.hc.client5.http.impl.classic.InternalExecRuntime.acquireEndpoint]
  related: [org.apache.hc.core5.http.impl.io.HttpRequestExecutor.execute, org.apache.hc.core5.http.io.EofSensorInputStream.read,
    org.apache.hc.client5.http.impl.classic.InternalExecRuntime.connectEndpoint]
  remedy: Close every response, or pass a response handler to execute. Then raise setMaxConnPerRoute, which is 5 by default.

- name: HTTP call
  role: blocking-call
  frames:
    - org.apache.http.protocol.HttpRequestExecutor.execute
    - org.apache.hc.core5.http.impl.io.HttpRequestExecutor.execute
    - okhttp3.internal.http1.Http1*.readResponseHeaders
    - okhttp3.internal.http2.Http2Stream.takeHeaders
  remedy: Give the call a time-out (callTimeout in OkHttp; in Apache HttpClient, RequestConfig's socket or response time-out).

- name: Apache HttpClient
  role: client
  top: true
  frames: [org.apache.http.impl.client.IdleConnectionEvictor$1.run, org.apache.hc.client5.http.impl.IdleConnectionEvictor.lambda$new$*,
    org.apache.http.impl.nio.reactor.AbstractMultiworkerIOReactor.execute]
  remedy: Build one client and share it, or close each one.

- name: I/O dispatcher
  role: companion
  top: true
  frames: [org.apache.http.impl.nio.reactor.AbstractIOReactor.execute]
  related: [org.apache.http.impl.nio.reactor.AbstractMultiworkerIOReactor.execute]

- name: idle client thread
  role: idle
  top: true
  frames:
    - okhttp3.internal.concurrent.TaskRunner$RealBackend.coordinatorWait
    - okio.AsyncTimeout*.awaitTimeout*
    - org.apache.hc.core5.reactor.SingleCoreIOReactor.doExecute
    - io.grpc.internal.ServerImpl.awaitTermination

- name: OkHttp HTTP/2 connection
  role: connection
  waits: [socket]
  frames: [okhttp3.internal.http2.Http2Reader.nextFrame]
  related: [okhttp3.internal.http2.Http2Stream.takeHeaders]
  remedy: Share one OkHttpClient, and derive variants from it with newBuilder().

- name: gRPC call
  role: blocking-call
  frames: [io.grpc.stub.ClientCalls.blockingUnaryCall]
  remedy: Give each call a deadline with stub.withDeadlineAfter.

- name: Mono.block call
  role: blocking-call
  frames: [reactor.core.publisher.Mono.block, reactor.core.publisher.Mono.blockOptional]
  remedy: Return the Mono and compose it with flatMap, or give block a Duration.

- name: KafkaProducer
  role: client
  waits: [poll, nothing, unknown]
  frames: [org.apache.kafka.clients.producer.internals.Sender.run]
  remedy: A KafkaProducer is thread-safe, so share one, or close each one.

- name: Kafka consumer that waits for records
  role: idle
  waits: [poll, condition, nothing, unknown]
  frames:
    - org.apache.kafka.clients.consumer.KafkaConsumer.poll
    - org.apache.kafka.clients.consumer.internals.AbstractCoordinator$HeartbeatThread.run

- name: Kafka producer's buffer
  role: pool-acquire
  top: true
  waits: [condition]
  frames: [org.apache.kafka.clients.producer.internals.BufferPool.allocate]
  related: [org.apache.kafka.clients.producer.internals.Sender.run]
  remedy: The brokers take records more slowly than they are sent. Check them, and lower max.block.ms or raise buffer.memory.

- name: Kafka call
  role: blocking-call
  frames:
    - org.apache.kafka.clients.producer.KafkaProducer.waitOnMetadata
    - org.apache.kafka.clients.producer.internals.ProduceRequestResult.await
  remedy: Check that the brokers can be reached and the topic exists; max.block.ms and delivery.timeout.ms bound the wait.
