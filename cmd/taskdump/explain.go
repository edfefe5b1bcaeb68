package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"taskdump/report/rules"
)

func explainCommand() *cobra.Command {
	var names []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Say what a rule looks for, and how to mend what it finds",
		Long:      "Explain lists the rules. Given a rule, or a kind of fault such as leak, it says what is looked for and the remedy.",
		Example:   "  taskdump explain\n  taskdump explain pinned-carriers\n  taskdump explain deadlock",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(command *cobra.Command, args []string) error {
			text, err := explanation(strings.Join(args, ""))
			if err == nil {
				_, err = io.WriteString(command.OutOrStdout(), text)
			}
			return err
		},
	}
}

// explanation describes a rule or a kind of fault, or lists the rules if the name is empty.
func explanation(name string) (string, error) {
	if name == "" {
		return listRules(), nil
	}
	var docs []string
	for _, rule := range rules.All() {
		if rule.Name == name || string(rule.Kind) == name {
			docs = append(docs, rule.Doc())
		}
	}
	if len(docs) == 0 {
		return "", fmt.Errorf("no rule is named %q; taskdump explain lists them", name)
	}
	return strings.Join(docs, "\n"), nil
}

func listRules() string {
	var list strings.Builder
	table := tabwriter.NewWriter(&list, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tKIND\tFINDS")
	for _, rule := range rules.All() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Name, rule.Kind, rule.Summary)
	}
	_ = table.Flush() // It writes to memory.
	return list.String()
}
