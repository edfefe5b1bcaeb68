package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"taskdump/internal/mcp"
	"taskdump/report/rules"
)

// serveMCP starts the real command. The client fails on anything but the protocol on its output.
func serveMCP(t *testing.T, args ...string) (call func(tool string, arguments map[string]any) string) {
	t.Helper()
	transport := &sdk.CommandTransport{Command: exec.Command("taskdump", append([]string{"mcp"}, args...)...), TerminateDuration: time.Minute}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end well when its input closed: %v", err)
		}
	})
	return func(tool string, arguments map[string]any) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError || len(text) > mcp.MaxReply {
			t.Fatalf("%s gave %d bytes: %.500s", tool, len(text), text)
		}
		return text
	}
}

func TestMCPExplainsEveryRule(t *testing.T) {
	call := serveMCP(t, t.TempDir())
	list := call("explain", map[string]any{})
	for _, rule := range rules.All() {
		byName, byKind := call("explain", map[string]any{"rule": rule.Name}), call("explain", map[string]any{"rule": rule.Kind})
		if !strings.Contains(list, rule.Name) || !strings.Contains(byName, rule.Doc()) || !strings.Contains(byKind, rule.Doc()) {
			t.Errorf("%s is not explained", rule.Name)
		}
	}
}

func TestMCPTakesTheAnalysisFlags(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "jstack.txt"), `Full thread dump OpenJDK 64-Bit Server VM (21.0.10 mixed mode):

"customer-secret" #30 prio=5 os_prio=0 tid=0x1 nid=0x1 waiting on condition [0x1]
   java.lang.Thread.State: TIMED_WAITING (sleeping)
	at java.lang.Thread.sleep(java.base@21.0.10/Native Method)
	at acme.Client.call(Client.java:5)
	at shop.Orders.place(Orders.java:9)

`)
	entries := filepath.Join(t.TempDir(), "catalog.yaml")
	writeFile(t, entries, "- {name: acme, role: library, frames: [acme.*]}\n")
	for _, test := range []struct {
		flags   []string
		text    string
		present bool
	}{
		{nil, "customer-secret", true},
		{[]string{"--redact"}, "customer-secret", false},
		{nil, `"site":{"function":"acme.Client.call"`, true},
		{[]string{"--app", "shop."}, `"site":{"function":"shop.Orders.place"`, true},
		{[]string{"--catalog", entries}, `"site":{"function":"shop.Orders.place"`, true},
	} {
		reply := serveMCP(t, append(test.flags, dir)...)("tasks", map[string]any{"paths": []string{"jstack.txt"}})
		if strings.Contains(reply, test.text) != test.present {
			t.Errorf("with %v, want %s present: %v; got %s", test.flags, test.text, test.present, reply)
		}
	}
}
