package redact

import (
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

func TestStandInsCountEachKindInOrder(t *testing.T) {
	var s StandIns
	got := []string{s.For(TaskName, "z"), s.For(TaskName, "a"), s.For(Message, "a"), s.For(TaskName, "z"), s.For(TaskName, "")}
	if want := []string{"name-1", "name-2", "message-1", "name-1", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHomes(t *testing.T) {
	for _, path := range []string{
		"/home/NAME/src/a.go", "/home/NAME", "../../home/NAME/a.txt", "dumps.tar/home/NAME/a.txt", "/var/home/NAME/a.go", "/Users/NAME/go/a.go",
		`C:\Users\NAME\a.go`, "c:/users/NAME/a.go", "/mnt/c/Users/NAME/a.go", `C:\Documents and Settings\NAME\a.go`, "/private/var/tmp/_bazel_NAME/1f/a.go",
		"open /home/NAME: permission denied", `"C:\\Users\\NAME\\a.txt"`, "/home/NAME/.cache/bazel/_bazel_NAME/a.go",
	} {
		for _, name := range []string{"ada", "Ada Lovelace"} {
			want := strings.ReplaceAll(path, "NAME", "user-1")
			if got := replaceHomes(strings.ReplaceAll(path, "NAME", name), new(StandIns).For); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
	for _, path := range []string{"example.com/shop/users/store/sql.go", "/app/internal/home/page.go", "/srv/homepage/a/b.go", "Users.java"} {
		if got := replaceHomes(path, unnumbered); got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}

func TestANameCutFromAPathLosesItsUser(t *testing.T) {
	p := &graph.Process{Snapshots: []*graph.Snapshot{{Sources: []string{"/home/ada/dumps/a.txt"}}}}
	for name, want := range map[string]string{
		"ada": "user-1", "ada/dumps": "user-1/dumps", "ada (2)": "user-1 (2)", "home/ada/dumps": "home/user-1/dumps",
		"bundle/ada": "bundle/user-1", "_bazel_ada": "_bazel_user-1", `C:\Users\ada\a.txt`: `C:\Users\user-1\a.txt`, "adapter": "adapter",
	} {
		p.Name = name
		if got := processHomes(p, new(StandIns).For).Name; got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
	if source := p.Snapshots[0].Sources[0]; source != "/home/ada/dumps/a.txt" {
		t.Errorf("the process itself was changed: %s", source)
	}
}

func TestPlaceholdersTellTextsApartUntilTheyAreNumbered(t *testing.T) {
	ada, bob := Placeholder(User, "ada"), Placeholder(User, "bob")
	got, _ := NumberPlaceholders([]byte(strings.Join([]string{bob, ada, Placeholder(User, bob), Placeholder(Writer, "bob"), "user-7d9f8c"}, "/")))
	if want := "user-1/user-2/user-1/writer-1/user-7d9f8c"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"dial postgres://app:hunter2@db:5432/shop: refused": "dial postgres://***@db:5432/shop: refused",
		"amqp://app:hun/t@er2@mq/ and redis://:pw@cache":    "amqp://***@mq/ and redis://***@cache",
		"OkHttp https://ghp_abc@git.test/...":               "OkHttp https://***@git.test/...",
		"jdbc:mysql://db/shop?user=app&password=pw&ssl=1":   "jdbc:mysql://db/shop?user=app&password=***&ssl=1",
		"Authorization=Bearer abc.def, route=/cart":         "Authorization=***, route=/cart",
		"host=db password='two words' X-Api-Key=k":          "host=db password='***' X-Api-Key=***",
		`bad body {"access_token": "abc", "id": 1}`:         `bad body {"access_token": "***", "id": 1}`,
	} {
		if got := Credentials(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, text := range []string{
		"http-nio-8080-exec-1", "main @coroutine#2", "GET https://shop.test:8443/@ada", "http://[::1]:80/a@b", "tokens=3, tenant=acme", "unexpected token: }", "token=", "://",
	} {
		if got := Credentials(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
