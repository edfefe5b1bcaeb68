package bucket

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"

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
	located   sync.Once
}

func newClient() (*client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL must be http://HOST[:PORT] or https://HOST[:PORT]")
	}
	attempts, err := strconv.Atoi(cmp.Or(os.Getenv("AWS_MAX_ATTEMPTS"), strconv.Itoa(defaultAttempts)))
	if err != nil || attempts < 1 {
		return nil, errors.New("AWS_MAX_ATTEMPTS must be a number from 1")
	}
	transport, err := newTransport(endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	provider, err := chooseCredentials()
	if err != nil {
		return nil, err
	}
	_, anonymous := provider.(*credentials.Static)
	core, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.New(provider), Secure: endpoint.Scheme == "https", Transport: transport, MaxRetries: attempts,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL: %w", err)
	}
	return &client{Core: *core, attempts: attempts, anonymous: anonymous}, nil
}

func newTransport(secure bool) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(secure)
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

// chooseCredentials picks one source by what is set, in the order of the AWS SDKs. It is no chain:
// that would hide why a source failed, and end by probing EC2's metadata address on every laptop.
func chooseCredentials() (credentials.Provider, error) {
	set := func(name string) bool { return os.Getenv(name) != "" }
	switch {
	case set("AWS_ACCESS_KEY_ID") != set("AWS_SECRET_ACCESS_KEY"):
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	case set("AWS_ACCESS_KEY_ID"):
		return &credentials.EnvAWS{}, nil
	case set("AWS_WEB_IDENTITY_TOKEN_FILE"):
		return &credentials.IAM{Endpoint: os.Getenv("AWS_ENDPOINT_URL_STS")}, nil
	case set("AWS_PROFILE"):
		return &credentials.FileAWSCredentials{}, nil
	}
	shared := &credentials.FileAWSCredentials{}
	if keys, err := shared.RetrieveWithCredContext(nil); err == nil && keys.AccessKeyID != "" {
		return shared, nil
	}
	switch {
	case set("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"), set("AWS_CONTAINER_CREDENTIALS_FULL_URI"):
		return &credentials.IAM{}, nil
	case strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false"):
		return &credentials.IAM{Endpoint: os.Getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT")}, nil
	}
	return &credentials.Static{Value: credentials.Value{SignerType: credentials.SignatureAnonymous}}, nil
}
