# Build from the top of the repository: docker build -f deploy/Dockerfile -t taskdump .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /taskdump ./cmd/taskdump

# This base has CA certificates, a /tmp and a user, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /taskdump /usr/local/bin/taskdump
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/taskdump"]
