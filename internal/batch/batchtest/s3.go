package batchtest

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"
)

// The static credentials of the server that [StartS3] runs.
const (
	AccessKey = "test-access"
	SecretKey = "test-secret"
)

// Bucket is the one bucket of that server.
const Bucket = "fleet"

// An S3 is a SeaweedFS server on loopback.
type S3 struct {
	Endpoint string
	*minio.Client
}

// StartS3 runs a server that wants credentials, and points the AWS variables at it.
func StartS3(t testing.TB) S3 {
	t.Helper()
	folder := Files{"s3.json": fmt.Appendf(nil,
		`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "List", "Write"]}]}`,
		AccessKey, SecretKey)}.Write(t, t.TempDir())
	args := []string{
		"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=" + folder, "-master.telemetry=false",
		"-master.volumeSizeLimitMB=512", "-volume.max=32", "-volume.minFreeSpace=0",
		"-s3", "-s3.config=" + filepath.Join(folder, "s3.json"), "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	ports := FreePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", part, ports[2*i+1]))
	}
	Serve(t, "weed", args...)

	host := fmt.Sprintf("127.0.0.1:%d", ports[0])
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1"})
	Must(t, err)
	server := S3{"http://" + host, client}
	Eventually(t, func() error {
		_ = client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}) // It may be there from the last try.
		return server.put(t, "ready", []byte("yes"))
	})
	ClearAWS(t)
	t.Setenv("AWS_ENDPOINT_URL", server.Endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", SecretKey)
	return server
}

func (s S3) put(t testing.TB, key string, content []byte) error {
	_, err := s.PutObject(t.Context(), Bucket, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
	return err
}

// Upload puts files under a prefix, and returns its URL.
func (s S3) Upload(t testing.TB, prefix string, files Files) string {
	t.Helper()
	var uploads errgroup.Group
	uploads.SetLimit(8)
	for name, content := range files {
		uploads.Go(func() error { return s.put(t, prefix+"/"+name, content) })
	}
	Must(t, uploads.Wait())
	return "s3://" + Bucket + "/" + prefix
}

// Download returns an object's content.
func (s S3) Download(t testing.TB, key string) string {
	t.Helper()
	object, err := s.GetObject(t.Context(), Bucket, key, minio.GetObjectOptions{})
	Must(t, err)
	content, err := io.ReadAll(object)
	Must(t, err)
	Must(t, object.Close())
	return string(content)
}
