package bucket

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/minio/minio-go/v7/pkg/signer"
)

// An endpoint is where S3 is.
type endpoint struct {
	*url.URL
	named     bool // by the user, so no request may go to another host
	dualStack bool
}

func (a *account) endpoint(ctx context.Context) (endpoint, error) {
	var e endpoint
	var ofService string
	for _, source := range a.ConfigSources {
		if profile, ok := source.(config.SharedConfig); ok {
			ofService, _, _ = profile.GetServiceBaseEndpoint(ctx, "S3") // It has no error to give.
			e.dualStack = profile.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled
		}
	}
	if choice := os.Getenv("AWS_USE_DUALSTACK_ENDPOINT"); choice != "" {
		e.dualStack = strings.EqualFold(choice, "true")
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), ofService, aws.ToString(a.BaseEndpoint))
	u, err := url.Parse(cmp.Or(address, "https://s3.amazonaws.com"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return e, errors.New("AWS_ENDPOINT_URL, or a profile's endpoint_url, must be http://HOST[:PORT] or https://HOST[:PORT]")
	}
	e.URL, e.named = u, address != ""
	return e, nil
}

// needsPinning reports whether minio-go would replace the host that the user named with one from its
// own table of regions. A directory bucket does have a host of its own.
func (e endpoint) needsPinning() bool {
	return e.named && s3utils.IsAmazonEndpoint(*e.URL) && !s3utils.IsAmazonExpressRegionalEndpoint(*e.URL)
}

// hostOf returns the host for a bucket's requests, as minio-go would without its table.
func (e endpoint) hostOf(bucket string) string {
	if s3utils.IsVirtualHostSupported(*e.URL, bucket) {
		return bucket + "." + e.Host
	}
	return e.Host
}

// A pinnedHost sends every request to one host. minio-go has no setting for that, and a
// firewall or a VPC endpoint lets no other name through.
type pinnedHost struct {
	http.RoundTripper
	host    string
	account *account
}

func (p pinnedHost) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == p.host {
		return p.RoundTripper.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.URL.Host, request.Host = p.host, p.host
	// The signature covers the host. Its scope is KEY/DATE/REGION/s3/aws4_request.
	if scope := strings.Split(request.Header.Get("Authorization"), "/"); len(scope) > 2 {
		keys, err := p.account.Credentials.Retrieve(request.Context())
		if err != nil {
			return nil, err
		}
		request = signer.SignV4(*request, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, scope[2])
	}
	return p.RoundTripper.RoundTrip(request)
}
