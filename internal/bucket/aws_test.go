package bucket

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"taskdump/internal/batch/batchtest"
)

// signerOf returns the access key with which a request is signed.
func signerOf(r *http.Request) string {
	_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	key, _, _ := strings.Cut(scope, "/")
	return cmp.Or(key, "anonymous")
}

// mockAWS is STS, a container's and an instance's metadata, and a bucket whose one key tells who listed it.
func mockAWS(w http.ResponseWriter, r *http.Request) {
	lend := func(action, key string) {
		fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>`+
			`<SessionToken>t</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, key)
	}
	switch action := r.FormValue("Action"); {
	case strings.HasSuffix(r.FormValue("RoleArn"), "/forbidden"):
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>not authorized</Message></Error></ErrorResponse>`)
	case action == "AssumeRole":
		lend(action, filepath.Base(r.FormValue("RoleArn"))+"-by-"+signerOf(r)+r.FormValue("ExternalId"))
	case action == "AssumeRoleWithWebIdentity":
		lend(action, r.FormValue("WebIdentityToken"))
	case r.URL.Path == "/latest/api/token":
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "600")
		fmt.Fprint(w, "token")
	case strings.HasSuffix(r.URL.Path, "/security-credentials/"):
		fmt.Fprint(w, "instance")
	case strings.HasSuffix(r.URL.Path, "/instance"), r.URL.Path == "/container":
		fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": "2100-01-01T00:00:00Z"}`, filepath.Base(r.URL.Path))
	default:
		fmt.Fprint(w, page("", signerOf(r)))
	}
}

func TestWhoSignsARequest(t *testing.T) {
	const (
		keys = "aws_access_key_id=base\naws_secret_access_key=s\n"
		role = "role_arn=arn:aws:iam::111122223333:role/"
	)
	server := httptest.NewServer(http.HandlerFunc(mockAWS))
	defer server.Close()
	for name, c := range map[string]struct{ variables, config, want string }{
		"nobody":                  {"AWS_EC2_METADATA_DISABLED=", "", "^anonymous$"},
		"a profile with no keys":  {"", "[default]\nregion=eu-west-1\n", "^anonymous$"},
		"variables first":         {"AWS_ACCESS_KEY_ID=env AWS_SECRET_ACCESS_KEY=s", "[default]\n" + keys, "^env$"},
		"half of the variables":   {"AWS_ACCESS_KEY_ID=env", "", "set both"},
		"the default profile":     {"", "[default]\n" + keys, "^base$"},
		"web identity":            {"AWS_WEB_IDENTITY_TOKEN_FILE=DIR/token AWS_ROLE_ARN=arn:aws:iam::111122223333:role/pod", "", "^pod-token$"},
		"a container":             {"AWS_CONTAINER_CREDENTIALS_FULL_URI=URL/container", "", "^container$"},
		"an instance":             {"AWS_EC2_METADATA_DISABLED=false", "", "^instance$"},
		"a role":                  {"AWS_PROFILE=ops", "[profile ops]\n" + role + "ops\nsource_profile=default\nexternal_id=-7\n[default]\n" + keys, "^ops-by-base-7$"},
		"a role by default":       {"", "[default]\n" + role + "ops\nsource_profile=me\n[profile me]\n" + keys, "^ops-by-base$"},
		"a chain of roles":        {"", "[default]\n" + role + "b\nsource_profile=a\n[profile a]\n" + role + "a\nsource_profile=a\n" + keys, "^b-by-a-by-base$"},
		"a role that is refused":  {"", "[default]\n" + role + "forbidden\nsource_profile=me\n[profile me]\n" + keys, "AssumeRole.*AccessDenied"},
		"a role with no source":   {"", "[default]\n" + role + "ops\nsource_profile=typo\n", "AWS configuration.*typo"},
		"a role with a code":      {"", "[default]\n" + role + "ops\nsource_profile=me\nmfa_serial=1\n[profile me]\n" + keys, "MFA"},
		"an instance not asked":   {"AWS_EC2_METADATA_DISABLED=", "[default]\n" + role + "ops\ncredential_source=Ec2InstanceMetadata\n", "AWS_EC2_METADATA_DISABLED=false"},
		"a profile that is not":   {"AWS_PROFILE=typo", "", "AWS configuration.*typo"},
		"a named profile in vain": {"AWS_PROFILE=ops", "[profile ops]\nregion=eu-west-1\n", "profile ops has no credentials"},
		"half of a profile":       {"", "[default]\naws_access_key_id=base\n", "AWS configuration.*partial credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := batchtest.Files{"config": []byte(c.config), "token": []byte("pod-token")}.Write(t, t.TempDir())
			batchtest.ClearAWS(t)
			variables := "AWS_ENDPOINT_URL=URL AWS_ENDPOINT_URL_STS=URL AWS_EC2_METADATA_SERVICE_ENDPOINT=URL AWS_REGION=us-east-1 AWS_CONFIG_FILE=DIR/config " + c.variables
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, strings.NewReplacer("URL", server.URL, "DIR", dir).Replace(value))
			}
			store, err := Open("s3://dumps")
			got := fmt.Sprint(err)
			if err == nil {
				objects, err := listAll(t.Context(), store)
				batchtest.Must(t, err)
				got = objects[0].Key
			}
			if !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

// An inProcess transport opens no connection, so the hosts of AWS are only named.
type inProcess func(*http.Request)

func (see inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	see(r)
	w := httptest.NewRecorder()
	if w.Header().Set("ETag", `"1"`); r.URL.Query().Has("location") {
		fmt.Fprint(w, "<LocationConstraint>eu-west-1</LocationConstraint>")
	} else if r.Method == http.MethodGet {
		fmt.Fprint(w, page(""))
	}
	return w.Result(), nil
}

func TestWhereRequestsGo(t *testing.T) {
	for _, c := range []struct{ bucket, variables, config, want string }{
		{"dumps", "AWS_REGION=eu-west-1", "", "dumps.s3.eu-west-1.amazonaws.com"},
		{"dumps", "AWS_REGION=eu-west-1 AWS_USE_DUALSTACK_ENDPOINT=true", "", "dumps.s3.dualstack.eu-west-1.amazonaws.com"},
		{"dumps", "AWS_ENDPOINT_URL=https://s3.eu-west-1.amazonaws.com", "", "dumps.s3.eu-west-1.amazonaws.com"},
		{"dumps", "AWS_ENDPOINT_URL=https://s3.dualstack.eu-west-1.amazonaws.com", "", "dumps.s3.dualstack.eu-west-1.amazonaws.com"},
		{"dumps", "AWS_ENDPOINT_URL=https://s3.amazonaws.com", "", "dumps.s3.amazonaws.com"},
		{"dumps", "AWS_ENDPOINT_URL=http://s3-eu-west-1.amazonaws.com", "", "dumps.s3-eu-west-1.amazonaws.com"},
		{"dumps", "AWS_ENDPOINT_URL=https://s3.xx-new-1.amazonaws.com", "", "dumps.s3.xx-new-1.amazonaws.com"},
		{"my.dumps", "AWS_ENDPOINT_URL_S3=https://s3.eu-west-1.amazonaws.com AWS_REGION=us-east-2", "", "s3.eu-west-1.amazonaws.com"},
		{"dumps", "", "[default]\nendpoint_url=https://store.test\n", "store.test"},
		{"dumps", "", "[default]\nendpoint_url=https://all.test\nservices=own\n[services own]\ns3 =\n  endpoint_url = https://store.test\n", "store.test"},
	} {
		t.Run(c.want, func(t *testing.T) {
			batchtest.ClearAWS(t)
			t.Setenv("AWS_CONFIG_FILE", filepath.Join(batchtest.Files{"config": []byte(c.config)}.Write(t, t.TempDir()), "config"))
			// With keys in the environment, nothing is asked for credentials.
			for variable := range strings.FieldsSeq("AWS_ENDPOINT_URL= AWS_ACCESS_KEY_ID=key AWS_SECRET_ACCESS_KEY=secret " + c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			requests := 0
			client, err := newClient(c.bucket, inProcess(func(r *http.Request) {
				if requests++; r.URL.Host != c.want {
					t.Errorf("%s went to %s", r.Method, r.URL.Host)
				}
				checkSignature(t, r)
			}))
			batchtest.Must(t, err)
			store := &s3{client: client, bucket: c.bucket}
			_, err = listAll(t.Context(), store)
			batchtest.Must(t, err)
			batchtest.Must(t, store.Put(t.Context(), "run.json", io.NewSectionReader(strings.NewReader("{}"), 0, 2)))
			if requests < 2 {
				t.Errorf("%d requests", requests)
			}
		})
	}
}

// checkSignature has AWS's own library sign the same request.
func checkSignature(t *testing.T, sent *http.Request) {
	t.Helper()
	got := sent.Header.Get("Authorization")
	parts := regexp.MustCompile(`/\d+/([^/]+)/s3/.*SignedHeaders=([^,]+), ?Signature=(\w+)`).FindStringSubmatch(got)
	again, err := http.NewRequestWithContext(t.Context(), sent.Method, sent.URL.String(), nil)
	batchtest.Must(t, err)
	for name := range strings.SplitSeq(parts[2], ";") {
		if name != "host" {
			again.Header.Set(name, sent.Header.Get(name))
		}
	}
	at, err := time.Parse("20060102T150405Z", sent.Header.Get("X-Amz-Date"))
	batchtest.Must(t, err)
	keys, payload := aws.Credentials{AccessKeyID: "key", SecretAccessKey: "secret"}, sent.Header.Get("X-Amz-Content-Sha256")
	batchtest.Must(t, v4.NewSigner().SignHTTP(t.Context(), keys, again, payload, "s3", parts[1], at))
	if want := again.Header.Get("Authorization"); !strings.HasSuffix(want, parts[3]) || strings.HasPrefix(payload, "STREAMING") {
		t.Errorf("%s %s is signed\n%s, want\n%s", sent.Method, sent.URL, got, want)
	}
}
