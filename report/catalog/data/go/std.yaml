# Go's runtime and standard library.

- name: Go plumbing
  role: plumbing
  frames: [runtime.*, runtime/internal/*, internal/*, sync.*, sync/*, syscall.*, time.*, context.*, io.*, io/*, bufio.*, net.*,
    os.*, reflect.*, iter.*, crypto/tls.*, bytes.*, panic, golang.org/x/sys/*, "*._Cfunc_*", "*._C2func_*"]

- name: Go standard library
  role: runtime
  frames: [archive/*, cmp.*, compress/*, container/heap.*, container/list.*, container/ring.*, crypto.*, crypto/*, database/sql.*,
    database/sql/*, debug/*, embed.*, encoding/*, errors.*, expvar.*, flag.*, fmt.*, go/*, hash/*, html.*, html/*, image.*, image/*,
    index/suffixarray.*, log.*, log/slog.*, log/syslog.*, maps.*, math.*, math/*, mime.*, mime/*, net/*, os/*, path.*, path/*, plugin.*,
    regexp.*, regexp/*, runtime/*, slices.*, sort.*, strconv.*, strings.*, testing.*, testing/*, text/*, unicode.*, unicode/*, unique.*,
    weak.*, golang.org/x/*]

- name: signal handling
  role: idle
  frames: [os/signal.signal_recv, os/signal.loop, os/signal.NotifyContext.func*]

- name: the dump itself
  role: idle
  frames: [runtime/pprof.writeGoroutine*, runtime/pprof.writeRuntimeProfile, runtime/pprof.profileWriter, net/http/pprof.sleep,
    runtime/trace.*]

- name: tests that wait their turn
  role: idle
  top: true
  frames: [testing.(*T).Run, testing.(*T).Parallel, testing.(*M).startAlarm.func*, testing.tRunner.func*]

- name: idle HTTP connection
  role: idle
  waits: [socket]
  frames:
    - bufio.(*Reader).Peek < net/http.(*conn).serve
    - net/http.(*conn).readRequest
    - net/http.(*http2serverConn).readFrames
    - golang.org/x/net/http2.(*serverConn).readFrames
    - net/http/internal/http2.(*serverConn).readFrames

- name: idle HTTP/2 connection
  role: idle
  top: true
  waits: [select, channel, parked]
  frames: [net/http.(*http2serverConn).serve, golang.org/x/net/http2.(*serverConn).serve, net/http/internal/http2.(*serverConn).serve]

- name: HTTP request
  role: handler
  frames:
    - net/http.serverHandler.ServeHTTP
    - net/http.(*http2serverConn).runHandler
    - golang.org/x/net/http2.(*serverConn).runHandler
    - net/http/internal/http2.(*serverConn).runHandler

- name: watcher of a request's connection
  role: companion
  frames: [net/http.(*connReader).backgroundRead]

- name: HTTP write loop
  role: companion
  waits: [select, channel, parked, unknown]
  frames: [net/http.(*persistConn).writeLoop]
  related: [net/http.(*persistConn).readLoop, net/http.(*persistConn).roundTrip]

- name: HTTP client connection
  role: connection
  waits: [socket]
  frames:
    - net/http.(*persistConn).readLoop
    - net/http.(*http2ClientConn).readLoop
    - golang.org/x/net/http2.(*ClientConn).readLoop
    - net/http/internal/http2.(*ClientConn).readLoop
  related: [net/http.(*persistConn).roundTrip]
  remedy: Make one http.Transport and share it, or call CloseIdleConnections on each; set IdleConnTimeout.

- name: HTTP response body
  role: stranded
  top: true
  waits: [select, channel, parked, unknown]
  frames: [net/http.(*persistConn).readLoop]
  related: [net/http.(*body).Read, net/http.(*bodyEOFSignal).Read]
  remedy: >-
    Call resp.Body.Close() on every path, also for error statuses. To find the caller, run with GODEBUG=tracebackancestors=10.

- name: HTTP call
  role: blocking-call
  frames:
    - net/http.(*persistConn).roundTrip
    - net/http.(*http2ClientConn).roundTrip*
    - net/http.(*http2ClientConn).RoundTrip*
    - golang.org/x/net/http2.(*ClientConn).roundTrip*
    - golang.org/x/net/http2.(*ClientConn).RoundTrip*
    - net/http/internal/http2.(*ClientConn).roundTrip*
  remedy: Give the request a context with a deadline, or set http.Client.Timeout or Transport.ResponseHeaderTimeout.

- name: connection attempt
  role: blocking-call
  frames: [net.(*Dialer).DialContext, net.(*Resolver).lookupIPAddr, net/rpc.(*Client).Call]
  remedy: Give the call a deadline.

- name: HTTP client's connections
  role: pool-acquire
  top: true
  waits: [select, channel, parked]
  frames: [net/http.(*Transport).getConn]
  related: [net/http.(*persistConn).roundTrip, net/http.(*Transport).dialConnFor, net/http.(*bodyEOFSignal).Read]
  remedy: Shorten or time out the calls that hold the connections and close every response body; then raise Transport.MaxConnsPerHost.

- name: database/sql pool
  role: pool-acquire
  top: true
  waits: [select, channel, parked]
  frames: [database/sql.(*DB).conn]
  related: [database/sql.withLock, database/sql.(*Rows).Next, database/sql.(*Rows).awaitDone, database/sql.(*Tx).awaitDone]
  remedy: >-
    Close every Rows and end every Tx (defer both), and do no other slow work while holding one. Raise SetMaxOpenConns only if the
    database has room.

- name: open rows or transaction
  role: companion
  frames: [database/sql.(*Rows).awaitDone, database/sql.(*Tx).awaitDone]

- name: sql.DB
  role: client
  top: true
  frames: [database/sql.(*DB).connectionOpener]
  remedy: Call sql.Open once and share the DB, or Close each one.

- name: sql.DB housekeeping
  role: companion
  top: true
  frames: [database/sql.(*DB).connectionCleaner, database/sql.(*DB).connectionResetter]
  related: [database/sql.(*DB).connectionOpener]

- name: semaphore
  role: pool-acquire
  frames: [golang.org/x/sync/semaphore.(*Weighted).Acquire]

- name: errgroup limit
  role: pool-acquire
  waits: [send]
  top: true
  frames: [golang.org/x/sync/errgroup.(*Group).Go]
  related: [golang.org/x/sync/errgroup.(*Group).Go.func*]
