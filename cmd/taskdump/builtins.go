package main

import (
	"strings"

	"github.com/spf13/cobra"

	"taskdump/report/dig"
)

// addBuiltins sets up what cobra provides: --version, help and completion. The other commands must have been added.
func addBuiltins(root *cobra.Command) {
	root.Version = version()
	root.Example = "  taskdump analyze goroutines.txt\n  taskdump analyze http://127.0.0.1:6060 -o report.html"
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  taskdump help analyze"
		case "completion":
			addCompletionExamples(command)
		case "tasks":
			completeFilters(command)
		}
	}
}

func addCompletionExamples(completion *cobra.Command) {
	examples := map[string]string{
		"bash":       "  source <(taskdump completion bash)",
		"fish":       "  taskdump completion fish | source",
		"powershell": "  taskdump completion powershell | Out-String | Invoke-Expression",
		"zsh":        "  source <(taskdump completion zsh)",
	}
	var all []string
	for _, shell := range completion.Commands() {
		shell.Example = examples[shell.Name()]
		all = append(all, shell.Example)
	}
	completion.Example = strings.Join(all, "\n")
}

func completeFilters(tasks *cobra.Command) {
	for flag, words := range map[string][]string{"state": dig.States(), "waits-on": dig.Waits(), "kind": dig.Kinds()} {
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, " ", "-") // The filters take either, and this needs no quotes.
		}
		// This fails only for a flag that does not exist, or that has its completions already.
		_ = tasks.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
}
