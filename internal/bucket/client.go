package bucket

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// defaultAttempts is how often a request is tried, unless AWS_MAX_ATTEMPTS says otherwise.
const defaultAttempts = 8

// A client is a connection to one bucket, as the standard AWS variables describe it.
type client struct {
	minio.Core
	attempts  int
	anonymous bool
	pinned    bool // see [pinnedHost]
	located   sync.Once
}

// connecting bounds the wait for the first credentials. It leaves time for a credential_process to ask for a code.
const connecting = 2 * time.Minute

// newClient sends the bucket's requests by way of transport.
func newClient(bucket string, transport http.RoundTripper) (*client, error) {
	attempts, err := strconv.Atoi(cmp.Or(os.Getenv("AWS_MAX_ATTEMPTS"), strconv.Itoa(defaultAttempts)))
	if err != nil || attempts < 1 {
		return nil, errors.New("AWS_MAX_ATTEMPTS must be a number from 1")
	}
	ctx, cancel := context.WithTimeout(context.Background(), connecting)
	defer cancel()
	account, err := loadAccount(ctx)
	if err != nil {
		return nil, err
	}
	endpoint, err := account.endpoint(ctx)
	if err != nil {
		return nil, err
	}
	if endpoint.needsPinning() {
		transport = pinnedHost{transport, endpoint.hostOf(bucket), account}
	}
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.New(account), Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: attempts,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	core.SetS3EnableDualstack(endpoint.dualStack) // Unlike AWS's own tools, minio-go has it on.
	return &client{Core: *core, attempts: attempts, anonymous: account.anonymous, pinned: endpoint.needsPinning()}, nil
}

func newTransport() (*http.Transport, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // One for each worker, since all go to one host.
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" {
		pem, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %s holds no PEM certificate", bundle)
		}
	}
	return transport, nil
}
