package eval

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
)

// Report writes a table with a row for each method, over all tasks and over each tag.
func Report(to io.Writer, results []Result) error {
	var methods, tags []string
	for _, r := range results {
		methods, tags = append(methods, r.Method), append(tags, r.Tags...)
	}
	slices.Sort(tags)
	var rows strings.Builder
	rows.WriteString("Tasks\tMethod\tRight\t95% interval\tWrong writes\tInvalid calls\tModel calls\tTokens in\tTokens out\tSeconds\n")
	for _, tag := range append([]string{""}, slices.Compact(tags)...) {
		for _, method := range slices.Compact(slices.Clone(methods)) {
			group := slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Method != method || tag != "" && !slices.Contains(r.Tags, tag) })
			if len(group) > 0 {
				fmt.Fprintf(&rows, "%s\t%s\t%s\n", cmp.Or(tag, "all"), method, summary(group))
			}
		}
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, rows.String()+"Model calls, tokens and seconds are means for one task.\n"); err != nil {
		return err
	}
	return table.Flush()
}

func summary(group []Result) string {
	var sum Result
	right, n := 0, float64(len(group))
	for _, r := range group {
		if len(r.Faults) == 0 {
			right++
		}
		sum.WrongWrites += r.WrongWrites
		sum.InvalidCalls += r.InvalidCalls
		sum.ModelCalls += r.ModelCalls
		sum.Tokens.Input += r.Tokens.Input
		sum.Tokens.Output += r.Tokens.Output
		sum.Seconds += r.Seconds
	}
	low, high := wilson(float64(right)/n, n)
	return fmt.Sprintf("%d/%d\t%.0f-%.0f%%\t%d\t%d\t%.1f\t%.0f\t%.0f\t%.1f", right, len(group), 100*low, 100*high, sum.WrongWrites, sum.InvalidCalls,
		float64(sum.ModelCalls)/n, float64(sum.Tokens.Input)/n, float64(sum.Tokens.Output)/n, sum.Seconds/n)
}

// wilson is the 95% score interval, which stays honest for small samples and shares near 0 or 1.
func wilson(share, n float64) (low, high float64) {
	const z = 1.96
	centre, spread := share+z*z/(2*n), z*math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	return max(centre-spread, 0) / (1 + z*z/n), (centre + spread) / (1 + z*z/n)
}
