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
			if len(args) == 0 {
				return listRules(command.OutOrStdout())
			}
			var docs []string
			for _, rule := range rules.All() {
				if rule.Name == args[0] || string(rule.Kind) == args[0] {
					docs = append(docs, rule.Doc())
				}
			}
			if len(docs) == 0 {
				return fmt.Errorf("no rule is named %q; taskdump explain lists them", args[0])
			}
			_, err := io.WriteString(command.OutOrStdout(), strings.Join(docs, "\n"))
			return err
		},
	}
}

func listRules(w io.Writer) error {
	list := "RULE\tKIND\tFINDS\n"
	for _, rule := range rules.All() {
		list += fmt.Sprintf("%s\t%s\t%s\n", rule.Name, rule.Kind, rule.Summary)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, list); err != nil {
		return err
	}
	return table.Flush()
}
