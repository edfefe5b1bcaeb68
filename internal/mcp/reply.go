package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"taskdump/report/dig"
	"taskdump/report/render"
)

// MaxReply is the most bytes of text in one reply.
const MaxReply = 24_000

const (
	maxError = 4000
	maxLimit = 200
)

// paging is the arguments that choose a page.
type paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"skip this many items: the next_offset of the page before"`
	Limit  int `json:"limit,omitempty" jsonschema:"the most items to give; fewer come if they would not fit in a reply"`
}

// A position says where a page is in its list, and how to go on.
type position struct {
	Of         string `json:"of"`
	Offset     int    `json:"offset"`
	Total      int    `json:"total"`
	NextOffset int    `json:"next_offset,omitzero"`
	Next       string `json:"next"`
}

func positionOf(page dig.Page, total int, items string) position {
	p := position{Of: items, Offset: page.Offset, Total: total, Next: "This is the last page."}
	if next := page.Offset + page.Limit; next < total {
		p.NextOffset, p.Next = next, fmt.Sprintf("For the other %d, call again with the same arguments and offset %d.", total-next, next)
	}
	return p
}

func onPage[T any](items []T, page dig.Page) []T {
	items = items[min(page.Offset, len(items)):]
	return items[:min(page.Limit, len(items))]
}

// An allowance is the most bytes of a string, and the most items of a list, in a reply.
type allowance struct{ text, list int }

// fit returns the JSON of as much of a page as [MaxReply] allows. It gives up items first, which the
// next page has, and only then the length of what is in a single one.
func fit[Reply any](ctx context.Context, asked paging, usualLimit int, build func(dig.Page) (Reply, error)) (string, error) {
	page := dig.Page{Offset: asked.Offset, Limit: min(cmp.Or(asked.Limit, usualLimit), maxLimit)}
	for allowed := (allowance{text: 1200, list: 16}); allowed.list > 0 && ctx.Err() == nil; {
		reply, err := build(page)
		if err != nil {
			return "", err
		}
		whole, err := json.Marshal(reply)
		if err != nil {
			return "", err
		}
		// The lists that the page counts are no longer than its limit, so they are never cut.
		text, err := allowance{allowed.text, max(allowed.list, page.Limit)}.clip(whole)
		switch {
		case err != nil || len(text) <= MaxReply:
			return text, err
		case page.Limit > 1:
			page.Limit = max(page.Limit*MaxReply/len(text)*9/10, 1)
		default:
			allowed = allowance{allowed.text / 2, allowed.list / 2}
		}
	}
	return "", cmp.Or(ctx.Err(), errors.New("not even one item fits in a reply"))
}

// clip shortens the strings and lists of a JSON value, and marks each cut. It goes by the JSON and
// not by the types, so that a field that is added to a report is bounded too.
func (a allowance) clip(value []byte) (string, error) {
	var out strings.Builder
	from, to := jsontext.NewDecoder(bytes.NewBuffer(value)), jsontext.NewEncoder(&out)
	for more := true; more; more = from.StackDepth() > 0 {
		token, err := a.next(from)
		if err == nil {
			err = to.WriteToken(token)
		}
		if err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func (a allowance) next(from *jsontext.Decoder) (jsontext.Token, error) {
	kind, count := from.StackIndex(from.StackDepth())
	if kind == '[' && count >= int64(a.list) && from.PeekKind() != ']' && !inStack(from) {
		left := 0
		for ; from.PeekKind() != ']'; left++ {
			if err := from.SkipValue(); err != nil {
				return jsontext.Null, err
			}
		}
		return jsontext.String(andMore(left)), nil
	}
	token, err := from.ReadToken()
	if isName := kind == '{' && count%2 == 0; err != nil || token.Kind() != '"' || isName {
		return token, err
	}
	return jsontext.String(shorten(token.String(), a.text)), nil
}

// inStack reports whether the list being read is of frames, which the tools bound themselves.
func inStack(from *jsontext.Decoder) bool {
	name := from.StackPointer().Parent().LastToken()
	return name == "frames" || name == "stack"
}

func andMore(count int) string { return fmt.Sprintf("… and %d more", count) }

// shorten makes text plain, so that nothing in it is hidden from a person, and cuts out its middle if it is long.
func shorten(text string, most int) string {
	if text = render.Plain(text); len(text) <= most {
		return text
	}
	head, tail := text[:most*3/4], text[len(text)-most/4:]
	return fmt.Sprintf("%s…[%d bytes cut]…%s", strings.ToValidUTF8(head, ""), len(text)-len(head)-len(tail), strings.ToValidUTF8(tail, ""))
}
