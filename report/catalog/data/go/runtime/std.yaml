# Go's runtime and standard library.

- name: Go plumbing
  role: plumbing
  frames: [runtime.*, runtime/internal/*, internal/*, sync.*, sync/*, syscall.*, time.*, context.*, io.*, io/*, bufio.*, net.*,
    os.*, reflect.*, iter.*, crypto/tls.*, bytes.*, panic, golang.org/x/sys/*, "*._Cfunc_*", "*._C2func_*"]
  example: |
    runtime.gopark
    runtime.chanrecv
    runtime.chanrecv2

- name: Go standard library
  role: runtime
  frames: [archive/*, cmp.*, compress/*, container/heap.*, container/list.*, container/ring.*, crypto.*, crypto/*, database/sql.*,
    database/sql/*, debug/*, embed.*, encoding/*, errors.*, expvar.*, flag.*, fmt.*, go/*, hash/*, html.*, html/*, image.*, image/*,
    index/suffixarray.*, log.*, log/slog.*, log/syslog.*, maps.*, math.*, math/*, mime.*, mime/*, net/*, os/*, path.*, path/*, plugin.*,
    regexp.*, regexp/*, runtime/*, slices.*, sort.*, strconv.*, strings.*, testing.*, testing/*, text/*, unicode.*, unicode/*, unique.*,
    weak.*, golang.org/x/*]
  example: |
    crypto/internal/fips140/sha256.block
    crypto/internal/fips140/sha256.(*Digest).Write
    crypto/internal/fips140/sha256.(*Digest).checkSum
    crypto/internal/fips140/sha256.(*Digest).Sum
    crypto/sha256.Sum256

- name: signal handling
  role: idle
  frames: [os/signal.signal_recv, os/signal.loop, os/signal.NotifyContext.func*]
  example: |
    os/signal.signal_recv
    os/signal.loop

- name: the dump itself
  role: idle
  frames: [runtime/pprof.writeGoroutine*, runtime/pprof.writeRuntimeProfile, runtime/pprof.profileWriter, net/http/pprof.sleep,
    runtime/trace.*]
  example: |
    runtime/pprof.writeGoroutineStacks
    runtime/pprof.writeGoroutine
    runtime/pprof.(*Profile).WriteTo

- name: tests that wait their turn
  role: idle
  top: true
  frames: [testing.(*T).Run, testing.(*T).Parallel, testing.(*M).startAlarm.func*, testing.tRunner.func*]
  example: |
    testing.(*T).Run
    testing.runTests.func1
    testing.tRunner
    testing.runTests
    testing.(*M).Run

- name: idle HTTP connection
  role: idle
  waits: [socket]
  frames:
    - bufio.(*Reader).Peek < net/http.(*conn).serve
    - net/http.(*conn).readRequest
    - net/http.(*http2serverConn).readFrames
    - golang.org/x/net/http2.(*serverConn).readFrames
    - net/http/internal/http2.(*serverConn).readFrames
  example: |
    net.(*conn).Read
    net/http.(*connReader).Read
    bufio.(*Reader).fill
    bufio.(*Reader).Peek
    net/http.(*conn).serve

- name: idle HTTP/2 connection
  role: idle
  top: true
  waits: [select, channel, parked]
  frames: [net/http.(*http2serverConn).serve, golang.org/x/net/http2.(*serverConn).serve, net/http/internal/http2.(*serverConn).serve]
  example: |
    net/http.(*http2serverConn).serve
    net/http.(*http2Server).serveConn
    net/http.(*http2Server).ServeConn
    net/http.http2ConfigureServer.func2
    net/http.http2ConfigureServer.func3

- name: HTTP request
  role: handler
  frames:
    - net/http.serverHandler.ServeHTTP
    - net/http.(*http2serverConn).runHandler
    - golang.org/x/net/http2.(*serverConn).runHandler
    - net/http/internal/http2.(*serverConn).runHandler
  example: |
    net/http.HandlerFunc.ServeHTTP
    net/http.serverHandler.ServeHTTP
    net/http.(*conn).serve

- name: watcher of a request
  role: companion
  frames: [net/http.(*connReader).backgroundRead, net/http.(*http2clientStream).writeRequest]
  example: |
    internal/poll.(*pollDesc).waitRead
    internal/poll.(*FD).Read
    net.(*netFD).Read
    net.(*conn).Read
    net/http.(*connReader).backgroundRead

- name: HTTP write loop
  role: companion
  waits: [select, channel, parked, unknown]
  frames: [net/http.(*persistConn).writeLoop]
  related: [net/http.(*persistConn).readLoop, net/http.(*persistConn).roundTrip]
  example: |
    net/http.(*persistConn).writeLoop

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
  example: |
    net.(*conn).Read
    net/http.(*persistConn).Read
    bufio.(*Reader).fill
    bufio.(*Reader).Peek
    net/http.(*persistConn).readLoop

- name: HTTP response body
  role: stranded
  top: true
  waits: [select, channel, parked, unknown]
  frames: [net/http.(*persistConn).readLoop]
  related: [net/http.(*body).Read, net/http.(*bodyEOFSignal).Read]
  remedy: >-
    Call resp.Body.Close() on every path, also for error statuses. To find the caller, run with GODEBUG=tracebackancestors=10.
  example: |
    net/http.(*persistConn).readLoop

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
  example: |
    net/http.(*persistConn).roundTrip
    net/http.(*Transport).roundTrip
    net/http.(*Transport).RoundTrip
    net/http.send
    net/http.(*Client).send

- name: connection attempt
  role: blocking-call
  frames: [net.(*Dialer).DialContext, net.(*Resolver).lookupIPAddr]
  remedy: Give the call a deadline.
  example: |
    net.(*Dialer).DialContext

- name: wait for a child process
  role: blocking-call
  frames: [os/exec.(*Cmd).Wait]
  remedy: Start it with exec.CommandContext and a deadline, and set Cmd.WaitDelay.
  example: |
    os.(*Process).Wait
    os/exec.(*Cmd).Wait

- name: net/rpc call
  role: blocking-call
  frames: [net/rpc.(*Client).Call]
  remedy: Call has no time-out; use Client.Go, and select on its Done channel and on a deadline.
  example: |
    net/rpc.(*Client).Call

- name: HTTP client's connections
  role: pool-acquire
  top: true
  waits: [select, channel, parked]
  frames: [net/http.(*Transport).getConn]
  related: [net/http.(*persistConn).roundTrip, net/http.(*Transport).dialConnFor, net/http.(*bodyEOFSignal).Read]
  setting: Transport.MaxConnsPerHost
  remedy: Close every response body, on error statuses too.
  example: |
    net/http.(*Transport).getConn
    net/http.(*Transport).roundTrip
    net/http.(*Transport).RoundTrip
    net/http.send
    net/http.(*Client).send

- name: database/sql pool
  role: pool-acquire
  top: true
  waits: [select, channel, parked]
  frames: [database/sql.(*DB).conn]
  related: [database/sql.withLock, database/sql.(*Rows).Next, database/sql.(*Rows).awaitDone, database/sql.(*Tx).awaitDone]
  setting: SetMaxOpenConns
  remedy: Close every Rows and Conn and end every Tx, each with a defer.
  example: |
    database/sql.(*DB).conn
    database/sql.(*DB).query
    database/sql.(*DB).QueryContext.func1
    database/sql.(*DB).retry
    database/sql.(*DB).QueryContext

- name: sql.DB
  role: client
  top: true
  frames: [database/sql.(*DB).connectionOpener]
  remedy: Call sql.Open once and share the DB, or Close each one.
  example: |
    database/sql.(*DB).connectionOpener

- name: sql.DB housekeeping
  role: companion
  top: true
  frames: [database/sql.(*DB).connectionCleaner, database/sql.(*DB).connectionResetter]
  related: [database/sql.(*DB).connectionOpener]
  example: |
    database/sql.(*DB).connectionCleaner

- name: semaphore
  role: pool-acquire
  frames: [golang.org/x/sync/semaphore.(*Weighted).Acquire]
  example: |
    golang.org/x/sync/semaphore.(*Weighted).Acquire
    github.com/jackc/puddle/v2.(*Pool[...]).acquire
    github.com/jackc/puddle/v2.(*Pool[...]).Acquire
    github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire
    github.com/jackc/pgx/v5/pgxpool.(*Pool).QueryRow

- name: errgroup limit
  role: pool-acquire
  waits: [send, channel]
  top: true
  frames: [golang.org/x/sync/errgroup.(*Group).Go]
  related: [golang.org/x/sync/errgroup.(*Group).Go.func*]
  example: |
    golang.org/x/sync/errgroup.(*Group).Go

- name: query result
  role: companion
  frames: [database/sql.(*Rows).awaitDone]
  remedy: Close every Rows on every path, with a defer right after the error check.
  example: |
    database/sql.(*Rows).awaitDone

- name: transaction
  role: companion
  frames: [database/sql.(*Tx).awaitDone]
  related: [database/sql.(*DB).BeginTx]
  remedy: End every transaction on every path, with defer tx.Rollback() right after it begins.
  example: |
    database/sql.(*Tx).awaitDone

- name: rate limit
  role: rate-limit
  frames: [golang.org/x/time/rate.(*Limiter).Wait*]
  remedy: Send less, or refuse a call that would wait too long by giving Wait a context with a deadline. Raise the rate only if the other end allows it.
  example: |
    golang.org/x/time/rate.(*Limiter).wait
    golang.org/x/time/rate.(*Limiter).WaitN

- name: write to an io.Pipe
  role: blocking-send
  frames: [io.(*pipe).write, io.(*pipe).Write]
  example: |
    io.(*pipe).write
    io.(*PipeWriter).Write

- name: wait for the HTTP/2 peer to read
  role: blocking-send
  waits: [condition]
  frames: ["*.(*http2clientStream).awaitFlowControl", "*/http2.(*clientStream).awaitFlowControl"]
  example: |
    sync.(*Cond).Wait
    golang.org/x/net/http2.(*clientStream).awaitFlowControl

- name: read of a response's body
  role: stream
  frames: [net/http.(*bodyEOFSignal).Read, net/http.http2transportResponseBody.Read, "*/http2.transportResponseBody.Read"]
  remedy: The other end has stopped sending. Give the request a context with a deadline, which covers its body too.
  example: |
    net/http.(*body).Read
    net/http.(*bodyEOFSignal).Read

- name: read of the request's body from its client
  role: client-io
  frames: [net/http.(*connReader).Read, net/http.(*http2requestBody).Read, "*/http2.(*requestBody).Read"]
  remedy: These clients send slowly or not at all. Set Server.ReadTimeout or a read deadline, or read the body before taking a slot or lock.
  example: |
    net/http.(*connReader).Read
    net/http.(*body).readLocked

- name: write of the response to its client
  role: client-io
  frames: [net/http.checkConnErrorWriter.Write, net/http.(*response).ReadFrom, "*serverConn).writeDataFromHandler"]
  remedy: These clients read slowly or not at all. Set Server.WriteTimeout or a write deadline, and hold nothing that others need while writing.
  example: |
    net.(*conn).Write
    net/http.checkConnErrorWriter.Write

- name: upgraded connection
  role: session
  frames: ["*).handleUpgradeResponse*"] # Proxies copy this code from net/http/httputil.
  example: |
    net/http/httputil.(*ReverseProxy).handleUpgradeResponse

- name: event loop
  role: must-not-block
  frames: ["*.(*eventloop).*", "*.(*eventLoop).*", "*.(*EventLoop).*", "*.(*Poll).Wait", "*.(*Poller).Wait", "*.(*Poller).Polling"]
  remedy: Hand the call to a goroutine or a worker pool, and write its result back asynchronously.
  example: github.com/panjf2000/gnet/v2.(*eventloop).read
