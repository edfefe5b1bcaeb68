package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"taskdump/report/catalog"
)

// A manualPage is what the tests look at in a Markdown file.
type manualPage struct {
	path           string
	blocks         []codeBlock
	links, anchors []string
}

type codeBlock struct{ language, code string }

func readPage(t *testing.T, path string) manualPage {
	t.Helper()
	source, err := os.ReadFile(path)
	mustSucceed(t, err)
	page, notInAnchors := manualPage{path: path}, regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	mustSucceed(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			page.blocks = append(page.blocks, codeBlock{string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchors.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			page.anchors = append(page.anchors, strings.ReplaceAll(title, " ", "-"))
		}
		return ast.WalkContinue, nil
	}))
	return page
}

// manual returns all pages, the README first.
func manual(t *testing.T) []manualPage {
	t.Helper()
	topics, err := filepath.Glob(inRepository(t, "docs/*.md"))
	mustSucceed(t, err)
	var pages []manualPage
	for _, path := range append([]string{inRepository(t, "README.md"), inRepository(t, "CONTRIBUTING.md")}, topics...) {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

func inRepository(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", name))
	mustSucceed(t, err)
	return path
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestManualCommandsRun(t *testing.T) {
	stage, found := newStage(t), 0
	for _, page := range manual(t) {
		t.Run(filepath.Base(page.path), func(t *testing.T) {
			for _, block := range page.blocks {
				switch block.language {
				case "sh", "bash", "shell":
					found += len(stage.play(t, block.code))
				case "console":
					// Each command begins with a prompt, and what it prints follows.
					for _, turn := range strings.Split("\n"+block.code, "\n$ ")[1:] {
						command, sample, _ := strings.Cut(turn, "\n")
						for _, output := range stage.play(t, command) {
							wantSample(t, output, sample)
						}
					}
				case "":
					if strings.Contains(block.code, "taskdump ") {
						t.Errorf("give this block a language, so that its commands are run:\n%s", block.code)
					}
				}
			}
		})
	}
	if found == 0 {
		t.Error("no command was found in the manual")
	}
}

func TestManualOfEachCommandRuns(t *testing.T) {
	stage := newStage(t)
	for _, command := range append(completions(t), "") {
		t.Run(command, func(t *testing.T) {
			_, examples, _ := strings.Cut(printed(t, append(strings.Fields(command), "--help")...), "\nExamples:\n")
			examples = regexp.MustCompile(`(?m)^\S`).Split(examples, 2)[0]
			if len(stage.play(t, examples)) == 0 {
				t.Errorf("no command was found in:\n%s", examples)
			}
		})
	}
}

func TestManualBeginsWithRealOutput(t *testing.T) {
	stage := newStage(t)
	var outputs []string
	for _, block := range manual(t)[0].blocks {
		if block.language == "sh" && len(outputs) == 0 {
			outputs = stage.play(t, block.code)
		} else if block.language == "text" && len(outputs) > 0 {
			wantSample(t, outputs[0], block.code)
			return
		}
	}
	t.Error("the README has no sh block with a command, followed by a text block with its output")
}

// wantSample lets a sample stop early, and leave out lines where it has a line of "...".
func wantSample(t *testing.T, output, sample string) {
	t.Helper()
	rest := "\n" + output
	for _, excerpt := range regexp.MustCompile(`(?m)^ *(\.\.\.|…)$`).Split(sample, -1) {
		if excerpt = strings.Trim(excerpt, "\n"); excerpt == "" {
			continue
		}
		_, after, found := strings.Cut(rest, "\n"+excerpt+"\n")
		if !found {
			t.Errorf("the manual shows\n%s\n\nbut the command prints\n%s", excerpt, output)
			return
		}
		rest = "\n" + after
	}
}

func TestManualCatalogsLoad(t *testing.T) {
	found := 0
	for _, page := range manual(t) {
		for _, block := range page.blocks {
			if block.language == "yaml" && (filepath.Base(page.path) == "catalog.md" || strings.Contains(block.code, "frames:")) {
				found++
				if _, err := (*catalog.Catalog)(nil).With(page.path, []byte(block.code)); err != nil {
					t.Error(err)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no catalog was found in the manual")
	}
}

func TestManualLinksResolve(t *testing.T) {
	for _, page := range manual(t) {
		for _, link := range page.links {
			address, err := url.Parse(link)
			mustSucceed(t, err)
			if address.IsAbs() {
				continue
			}
			target := page.path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(page.path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page.path), link)
			} else if address.Fragment != "" && filepath.Ext(target) == ".md" && !slices.Contains(readPage(t, target).anchors, address.Fragment) {
				t.Errorf("%s links to %s, which is no heading", filepath.Base(page.path), link)
			}
		}
	}
}
