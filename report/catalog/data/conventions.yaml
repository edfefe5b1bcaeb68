# How programmers name things, in any library. Names are split into words, so that waitForSpace has "space".
# They decide only what a stack leaves open: whether a select or a condition waits for work, for room or for an answer.

methods:
  acquire: acquire borrow checkout lease reserve allocate throttle admit obtain slot permit permits space capacity available credit credits
    quota semaphore limit ticket room getconnection getconn getresource
  send: send put offer push enqueue publish emit submit produce post dispatch append add broadcast notify deliver forward schedule insert
  write: write writes writev pwrite flush print println fprintf fprintln sendfile fsync fdatasync sync force splice writable
  read: read fill recv scan decode peek copy
  idle: take poll polling epoll kevent receive recv consume accept idle pop dequeue listen loop heartbeat keepalive tick ticker termination monitor
    reaper janitor periodically background
  call: call invoke rpc query exec execute do roundtrip exchange response reply result ack commit ping prepare trip transaction
    fetch load
  await: wait await get join block sync future promise
  connect: connect dial handshake login startup authenticate resolve
  close: close stop shutdown destroy term terminate dispose disconnect unsubscribe remove unregister deregister
  subscribe: watch watches subscribe subscription subscriptions events longpoll follow tail websocket ws upgrade tunnel sse listen blpop brpop
    notifications streaming
  retry: retry retries backoff reconnect
  sleep: sleep park pause delay
  accept: accept
  lock: lock rlock trylock
  poll: poll longpoll watch

types:
  acquire: pool semaphore limiter throttler throttle bulkhead sequencer gate admission quota usage credits
  await: future promise token latch deferred
  subscribe: watcher subscriber subscription websocket upgrade sse
  log: log logger logging appender console logback zapcore zerolog logrus glog klog slog
  server: server acceptor listener
  client: client
  helper: util utils ioutil helper helpers
  worker: worker runner node task routine

# Methods that serve one request, as patterns.
handlers: ["*.ServeHTTP", "*.ServeDNS", "*Servlet.*", "*.doFilter", "*Controller.*Request", "*.handleRequest", "*.HandleRequest", "*.serveRequest",
  "*.processRequest", "*.onRequest", "*Routing.route", "*Router.route", "*HttpServer*Exchange*.run"]

# Methods that only pass a call on to a lock, and so are plumbing.
wrappers: ["*.Lock", "*.RLock", "*).lock", "*).rlock", "*Lock.lock", "*Lock.acquire"]

# Prefixes under which unrelated projects publish: the name after one is a module of its own.
hosts: com.github io.github org.apache org.eclipse com.google org.jetbrains net.sf org.codehaus com.alibaba com.netflix org.jboss com.ibm

# Top-level domains under which libraries are published more often than applications, though less so than under org.
domains: io net dev
