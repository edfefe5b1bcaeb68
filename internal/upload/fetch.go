package upload

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"taskdump/internal/server/api"
	"taskdump/report"
	"taskdump/report/stored"
)

var linkPattern = regexp.MustCompile(`^(https?://[^?#]+?)(?:/r|` + api.ReportsPath + `)/([a-z2-7]{26})/?(?:[?#].*)?$`)

// ParseLink splits the link of a report's page or JSON into the address of its server and its id.
func ParseLink(text string) (server, id string, ok bool) {
	match := linkPattern.FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// IsServer reports whether the client's server is the one at address: the same scheme, host, port and path.
func (c *Client) IsServer(address *url.URL) bool {
	return c.Server.Scheme == address.Scheme && strings.EqualFold(c.Server.Host, address.Host) && c.Server.Path == address.Path
}

// Fetch returns a stored report, without its detail.
func (c *Client) Fetch(ctx context.Context, id string) (*report.Report, error) {
	unauthorized := errors.New("the server refuses the token (401); check TASKDUMP_TOKEN or TASKDUMP_READ_TOKEN")
	if c.Token == "" {
		unauthorized = errors.New("the server asks for a token (401); set TASKDUMP_TOKEN or TASKDUMP_READ_TOKEN, " +
			"and name this server with TASKDUMP_SERVER or --server, since a token goes to no other")
	}
	var text json.RawMessage
	err := c.do(ctx, call{
		method: http.MethodGet, path: api.ReportsPath + "/" + id, success: http.StatusOK,
		failures: map[int]error{
			http.StatusUnauthorized: unauthorized,
			http.StatusNotFound:     errors.New("the server has no such report (404); it may have been deleted, or have expired"),
		},
	}, &text, func() bool { return true })
	if err != nil {
		return nil, err
	}
	return stored.Decode(bytes.NewReader(text))
}
