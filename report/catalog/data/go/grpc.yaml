# gRPC's servers and clients.

- name: idle gRPC connection
  role: idle
  waits: [socket]
  frames: [google.golang.org/grpc/internal/transport.(*http2Server).HandleStreams]

- name: gRPC server that waits for a message
  role: idle
  waits: [select, channel, parked]
  frames: [google.golang.org/grpc.(*serverStream).RecvMsg]

- name: idle gRPC worker
  role: idle
  top: true
  frames: [google.golang.org/grpc.(*Server).serverWorker]

- name: gRPC request
  role: handler
  frames: [google.golang.org/grpc.(*Server).processUnaryRPC]

- name: gRPC client connection
  role: connection
  waits: [socket]
  frames: [google.golang.org/grpc/internal/transport.(*http2Client).reader]
  related: [google.golang.org/grpc.invoke]
  remedy: Make one grpc.ClientConn for each target and share it, or Close each one.

# A ClientConn has several serializers, so they cannot count as clients.
- name: gRPC connection's housekeeping
  role: companion
  top: true
  frames:
    - google.golang.org/grpc/internal/transport.(*controlBuffer).get
    - google.golang.org/grpc/internal/transport.(*http2*).keepalive
    - google.golang.org/grpc/internal/grpcsync.(*CallbackSerializer).run
    - google.golang.org/grpc/internal/resolver/dns.(*dnsResolver).watcher
    - google.golang.org/grpc.(*ccBalancerWrapper).watcher
    - google.golang.org/grpc.(*addrConn).resetTransport*
  related: [google.golang.org/grpc/internal/transport.(*http2Client).reader, google.golang.org/grpc/internal/transport.(*http2Server).HandleStreams]

- name: gRPC client stream
  role: connection
  top: true
  frames: [google.golang.org/grpc.newClientStream*.func*]
  remedy: Cancel each stream's context when done with it, or call Recv until it returns an error.

- name: gRPC stream reader
  role: connection
  waits: [select, channel, parked]
  frames:
    - google.golang.org/grpc.(*GenericClientStream*).Recv
    - google.golang.org/grpc.(*clientStream).RecvMsg < *Client).Recv
  remedy: Cancel each stream's context when done with it.

- name: gRPC call
  role: blocking-call
  frames: [google.golang.org/grpc.invoke]
  remedy: Give the call a context with a deadline.
