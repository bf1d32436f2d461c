package audit_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"signoff/agents/audit"
)

func FuzzNoCellIsAFormula(f *testing.F) {
	for _, seed := range []string{"=1+1", " @x", "a;-1", "\t+1", "a\r\n=1", `";"=1`, "＝1", ";;=;="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		entry := audit.Entry{Request: text, Error: text, Output: []byte(text)}
		if err := audit.WriteCSV(&out, func(yield func(audit.Entry, error) bool) { yield(entry, nil) }); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatal(rows, err)
		}
		for part := range strings.FieldsFuncSeq(strings.Join(rows[1], ";"), func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝") == 0 {
				t.Fatalf("a cell can start with %q", part)
			}
		}
	})
}
