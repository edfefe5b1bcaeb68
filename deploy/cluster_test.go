//go:build kubernetes

package deploy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taskdump/internal/batch/batchtest"
)

// A cluster is a control plane on loopback, with no nodes.
type cluster struct {
	*testing.T
	url, token string
	client     *http.Client
}

func startCluster(t *testing.T) *cluster {
	ports := batchtest.FreePorts(t, 3)
	etcd, peer := fmt.Sprint("http://127.0.0.1:", ports[0]), fmt.Sprint("http://127.0.0.1:", ports[1])
	c := &cluster{T: t, url: fmt.Sprint("https://127.0.0.1:", ports[2]), token: rand.Text()}

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	batchtest.Must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	batchtest.Must(t, err)
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	batchtest.Files{
		"accounts.key": pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}),
		"tokens.csv":   []byte(c.token + ",admin,admin,system:masters\n"),
		"kubeconfig": fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
			"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}],
			"users": [{"name": "admin", "user": {"token": %q}}],
			"contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}]}`, c.url, in("apiserver.crt"), c.token),
	}.Write(t, folder)

	batchtest.Serve(t, "etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.client = http.DefaultClient
	batchtest.Eventually(t, func() error { return c.try(http.MethodGet, etcd+"/health", "", "", nil) })

	batchtest.Serve(t, "kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		fmt.Sprint("--secure-port=", ports[2]), "--endpoint-reconciler-type=none", "--cert-dir="+folder, "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file="+in("tokens.csv"), "--authorization-mode=RBAC", "--service-account-issuer="+c.url,
		"--service-account-key-file="+in("accounts.key"), "--service-account-signing-key-file="+in("accounts.key"))
	batchtest.Eventually(t, func() error {
		certificate, err := os.ReadFile(in("apiserver.crt"))
		if err != nil {
			return err
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificate)
		c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		return c.try(http.MethodGet, c.url+"/readyz", "", "", nil)
	})

	batchtest.Serve(t, "kube-controller-manager", "--kubeconfig="+in("kubeconfig"), "--secure-port=0", "--leader-elect=false",
		"--controllers=job-controller,cronjob-controller")
	return c
}

// try takes a warning for an error, since that is how a deprecated field or a breach of policy shows.
func (c *cluster) try(method, url, contentType, body string, answer any) error {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	if strings.HasPrefix(url, c.url) {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch warning := response.Header.Get("Warning"); {
	case response.StatusCode >= http.StatusMultipleChoices || warning != "":
		return fmt.Errorf("%s %s: %s %s\n%s", method, url, response.Status, warning, text)
	case err != nil || answer == nil:
		return err
	}
	return json.Unmarshal(text, answer)
}

func (c *cluster) get(path string, answer any) {
	c.Helper()
	batchtest.Must(c, c.try(http.MethodGet, c.url+path, "", "", answer))
}

func (c *cluster) create(path, manifest string) {
	c.Helper()
	batchtest.Must(c, c.try(http.MethodPost, c.url+path+"?fieldValidation=Strict", "application/yaml", manifest, nil))
}

func (c *cluster) patch(path, change string) {
	c.Helper()
	batchtest.Must(c, c.try(http.MethodPatch, c.url+path, "application/merge-patch+json", change, nil))
}
