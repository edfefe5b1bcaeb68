package redact

import (
	"slices"
	"strings"
)

const hiddenCredential = "***"

// credentialKeys are how the names of credentials end, in small letters and without punctuation.
var credentialKeys = []string{
	"password", "passwd", "pwd", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "credential", "credentials",
	"authorization", "cookie", "session", "sessionid", "signature",
}

// Credentials hides what no report may show, redacted or not: the user and password of a URL, and
// the value in a pair such as token=VALUE. Programs put both into thread names and panic messages.
//
// It runs for every task, so it is a scan and not a regular expression.
func Credentials(text string) string {
	var hidden strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		var start, end int
		switch {
		case text[i] == ':' && strings.HasPrefix(text[i:], "://"):
			start, end = userInfo(text, i+len("://"))
		case text[i] == '=' && isCredentialKey(text[:i]):
			start, end = value(text, i+1)
		case text[i] == '"' && strings.HasPrefix(text[i:], `":`) && isCredentialKey(text[:i]):
			start, end = value(text, len(text)-len(strings.TrimLeft(text[i+len(`":`):], " ")))
		}
		if start < end {
			hidden.WriteString(text[copied:start] + hiddenCredential)
			copied, i = end, end-1
		}
	}
	if copied == 0 {
		return text
	}
	return hidden.String() + text[copied:]
}

// userInfo finds what stands before the host of the URL whose scheme ends at from.
func userInfo(text string, from int) (start, end int) {
	const longest = 2048 // It keeps a text of many URLs from taking quadratic time.
	url := upTo(text[from:min(from+longest, len(text))], " \"")
	host := upTo(url, "/?#")
	// A password that was not escaped may hold a slash, and then what follows the colon is no port.
	if _, port, ok := strings.Cut(host[strings.LastIndexAny(host, "@]")+1:], ":"); ok && strings.Trim(upTo(port, ",;:)"), "0123456789") != "" {
		host = url
	}
	return from, from + max(strings.LastIndexByte(host, '@'), 0)
}

func isCredentialKey(before string) bool {
	var letters [16]byte
	at := len(letters)
	for i := len(before) - 1; i >= 0 && at > 0; i-- {
		if c := before[i] | 0x20; 'a' <= c && c <= 'z' {
			at--
			letters[at] = c
		} else if !strings.ContainsRune("_-.", rune(before[i])) {
			break
		}
	}
	key := string(letters[at:])
	return slices.ContainsFunc(credentialKeys, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// value finds the value of a pair.
func value(text string, from int) (start, end int) {
	rest := text[from:]
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		return from + 1, from + 1 + len(upTo(rest[1:], rest[:1]))
	}
	for _, scheme := range []string{"Bearer ", "Basic "} {
		rest = strings.TrimPrefix(rest, scheme)
	}
	return from, len(text) - len(rest) + len(upTo(rest, " ,;&"))
}

func upTo(text, stops string) string {
	if end := strings.IndexAny(text, stops); end >= 0 {
		return text[:end]
	}
	return text
}
