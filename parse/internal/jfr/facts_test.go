package jfr

import "testing"

func TestTheJarNamesTheRelease(t *testing.T) {
	for command, want := range map[string]string{
		"/opt/app-2.0/shop-api-1.4.2.jar --port=80": "1.4.2",
		"shop-2.1.0-SNAPSHOT.war":                   "2.1.0-SNAPSHOT",
		"/opt/app-2.0/app.jar":                      "",
		"com.acme.Main plugin-1.2.jar":              "",
	} {
		if got := jarVersion([]byte(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
