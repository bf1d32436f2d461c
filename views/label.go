package views

import (
	"fmt"
	"strings"

	"signoff/agents/tool"
)

// fieldLabel words a path: names[0] is "Name 1", and customers[1].city is "City of customer 2".
func fieldLabel(path tool.Path) string {
	var label, owners string
	for i, part := range path {
		index, isItem := part.(int)
		switch {
		case isItem && i < len(path)-1:
			label, owners = "", fmt.Sprintf(" of %s %d%s", singular(label), index+1, owners)
		case isItem:
			label = fmt.Sprintf("%s %d", singular(label), index+1)
		case label == "":
			label = valueText(part)
		default:
			label += " · " + valueText(part)
		}
	}
	return Capital(strings.ReplaceAll(label+owners, "_", " "))
}

// singular names one item of a list. It knows only the regular plurals.
func singular(list string) string {
	if list == "" {
		return "item"
	}
	endings := [][2]string{{"ies", "y"}, {"sses", "ss"}, {"ches", "ch"}, {"xes", "x"}, {"ss", "ss"}, {"us", "us"}, {"s", ""}}
	for _, ending := range endings {
		if stem, ok := strings.CutSuffix(list, ending[0]); ok && stem != "" {
			return stem + ending[1]
		}
	}
	return list
}
