// Package upload analyses dumps as a server would, and sends it the report. No dump leaves the machine.
package upload

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/server/api"
	"taskdump/internal/server/codec"
	"taskdump/internal/server/store"
	"taskdump/report"
)

// ErrSettingsChanged says that the server was restarted with other [Settings], and has taken nothing.
var ErrSettingsChanged = errors.New("the server's settings have changed")

// Settings say how the server wants dumps to be analysed.
type Settings struct {
	report.Options
	digest string
}

// Settings asks the server for them. That also shows that it is there and takes the token.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var answer api.Settings
	err := c.do(ctx, call{method: http.MethodGet, path: api.SettingsPath, success: http.StatusOK}, &answer, func() bool { return answer.Digest != "" })
	if err != nil {
		return Settings{}, err
	}
	if answer.Schema != report.Schema {
		return Settings{}, fmt.Errorf("the server takes reports of schema %d, and this taskdump makes %d; use the server's release", answer.Schema, report.Schema)
	}
	options, err := answer.Options()
	if err != nil {
		return Settings{}, fmt.Errorf("the server's settings: %w", err)
	}
	options.Detail = true
	return Settings{options, answer.Digest}, nil
}

// Send uploads a report that was made with the settings. All attempts carry one idempotency key, so
// they make one report at most.
func (c *Client) Send(ctx context.Context, r *report.Report, made Settings, tags store.Tags) (*api.Created, error) {
	body, err := codec.EncodeUpload(r)
	if err != nil {
		return nil, err
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	query := url.Values{"service": {tags.Service}, "incident": {tags.Incident}, "release": {tags.Release}, "settings": {made.digest}}
	key := rand.Text()
	if c.KeyByContent {
		key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %s", sha256.Sum256(body), query.Encode())))
	}
	var created api.Created
	err = c.do(ctx, call{
		method: http.MethodPost, path: api.ReportsPath + "?" + query.Encode(), success: http.StatusCreated, body: packer.EncodeAll(body, nil),
		header: http.Header{
			"Content-Encoding": {"zstd"},
			"Content-Type":     {codec.MediaType},
			"Expect":           {"100-continue"}, // A server that refuses gets none of the report.
			"Idempotency-Key":  {key},
		},
	}, &created, func() bool { return created.URL != "" })
	if err != nil {
		return nil, err
	}
	return &created, nil
}
