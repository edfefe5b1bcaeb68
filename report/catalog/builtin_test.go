package catalog

import "testing"

func TestBuiltinEntriesLoad(t *testing.T) {
	for _, folder := range []string{"go", "jvm"} {
		if _, err := load(folder); err != nil {
			t.Error(err)
		}
	}
}
