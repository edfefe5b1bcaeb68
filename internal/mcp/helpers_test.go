package mcp

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taskdump/report"
)

const cases = "../../fixtures/cases"

// args are a tool's arguments, as an assistant would write them.
type args map[string]any

func paths(names ...string) args { return args{"paths": names} }

func (a args) with(name string, value any) args {
	a[name] = value
	return a
}

type client struct {
	*testing.T
	session *sdk.ClientSession
}

func connect(t *testing.T, options report.Options, dirs ...string) client {
	t.Helper()
	return connectWith(t, NewServer(Config{Folders: open(t, dirs...), Options: options}))
}

func open(t *testing.T, dirs ...string) *Folders {
	t.Helper()
	folders, err := OpenFolders(dirs)
	must(t, err)
	t.Cleanup(folders.Close)
	return folders
}

func connectWith(t *testing.T, server *sdk.Server) client {
	t.Helper()
	near, far := sdk.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return client{t, session}
}

// text checks the bound on every reply of every test.
func (c client) text(tool string, arguments args, wantError bool) string {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	must(c.T, err)
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != wantError || len(text) > MaxReply {
		c.Fatalf("%s %.200v: error %v, %d bytes: %.500s", tool, arguments, result.IsError, len(text), text)
	}
	return text
}

// An answer is what the tests look at in any reply.
type answer struct {
	overview
	Page      position
	Matched   int
	Files     []file
	Inputs    []struct{ Path, Status string }
	Processes []struct{ Name string }
	Groups    []struct{ Change string }
	Findings  []answerFinding
	Entries   []struct {
		Frames []string
		Tasks  []struct{ ID int }
	}
}

type answerFinding struct {
	ID, Change string
	Site       report.Frame
}

func (c client) call(tool string, arguments args) (a answer) {
	c.Helper()
	must(c.T, json.Unmarshal([]byte(c.text(tool, arguments, false)), &a))
	return a
}

func (c client) refuses(tool string, arguments args, cause string) {
	c.Helper()
	wantText(c.T, c.text(tool, arguments, true), cause)
}

// pages follows next_offset to the end.
func (c client) pages(tool string, arguments args) []answer {
	c.Helper()
	all := []answer{c.call(tool, arguments)}
	for last := all[0]; last.Page.NextOffset > 0; all = append(all, last) {
		last = c.call(tool, arguments.with("offset", last.Page.NextOffset))
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in %.1000s", part, text)
	}
}

func fixture(t *testing.T, name, file string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(cases, name, "input", file))
	must(t, err)
	return string(content)
}

// tree returns a new folder called dumps with these files.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "dumps")
	for name, content := range files {
		name = filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)))
	}
	return dir
}
