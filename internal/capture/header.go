package capture

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"
)

// Header makes a header of arguments as curl takes them: "Name: value", or "@FILE" for a file of such
// lines, which keeps a token out of the process list. An error never quotes a line.
func Header(arguments []string) (http.Header, error) {
	header := http.Header{}
	for _, argument := range arguments {
		file, fromFile := strings.CutPrefix(argument, "@")
		if !fromFile {
			if !addField(header, argument) {
				return nil, errors.New(`a header is "Name: value", or @FILE for a file of such lines`)
			}
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n") {
			if line = strings.TrimSpace(line); line != "" && !addField(header, line) {
				return nil, fmt.Errorf(`%s: line %d is not "Name: value"`, file, i+1)
			}
		}
	}
	return header, nil
}

func addField(header http.Header, line string) bool {
	name, value, ok := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	badInName := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/;<=>?@[\]{}`, r) }
	if !ok || name == "" || strings.ContainsFunc(name, badInName) || strings.ContainsFunc(value, unicode.IsControl) {
		return false
	}
	header.Add(name, value)
	return true
}
