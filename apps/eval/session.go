package eval

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan"
)

// Session is a set of tasks to try with one model.
type Session struct {
	Tasks   []*Task
	Methods []string
	Model   llm.Model
	// ModelName tells this model's results from others' in the same file.
	ModelName string
	// Without names the repairs to turn off.
	Without []string
	// File gets a line of JSON for each result. Those that it has already are not run again, unless Again is set.
	File  string
	Again bool
	// Progress gets a line for each task.
	Progress io.Writer
}

// Run returns the results so far even with an error.
func (s Session) Run(ctx context.Context) (results []Result, err error) {
	var off []plan.Repair
	for _, name := range s.Without {
		if !slices.Contains(plan.Repairs(), plan.Repair(name)) {
			return nil, fmt.Errorf("there is no repair %q; the repairs are %v", name, plan.Repairs())
		}
		off, s.ModelName = append(off, plan.Repair(name)), s.ModelName+" without "+name
	}
	file, err := os.OpenFile(s.File, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w; name another file with --results", err)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	earlier, err := readResults(file)
	if err != nil {
		return nil, err
	}
	for _, method := range s.Methods {
		for _, task := range s.Tasks {
			digest, note := task.digest(), ""
			at := slices.IndexFunc(earlier, func(r Result) bool { return r.Model == s.ModelName && r.Method == method && r.Digest == digest })
			var r Result
			if at >= 0 && !s.Again {
				r, note = earlier[at], ", from before"
			} else {
				if r, err = Run(ctx, task, s.Model, method, off...); err != nil {
					return results, err
				}
				r.Model = s.ModelName
				if err := json.NewEncoder(file).Encode(r); err != nil {
					return results, err
				}
			}
			results = append(results, r)
			_, _ = fmt.Fprintf(s.Progress, "%d/%d %s %s (%.1f s%s): %s\n", len(results), len(s.Methods)*len(s.Tasks),
				method, task.Name, r.Seconds, note, cmp.Or(strings.Join(r.Faults, "; "), "right")) // progress is a courtesy
		}
	}
	return results, nil
}

// readResults gives the latest first, and ends a line that a crash cut short.
func readResults(file *os.File) (results []Result, err error) {
	data, err := io.ReadAll(file)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	if !bytes.HasPrefix(data, []byte(`{"task":`)) {
		return nil, fmt.Errorf("%s holds something other than results; name another file with --results", file.Name())
	}
	for line := range bytes.Lines(data) {
		var r Result
		if json.Unmarshal(line, &r) == nil {
			results = append(results, r)
		}
	}
	slices.Reverse(results)
	if !bytes.HasSuffix(data, []byte("\n")) {
		_, err = file.WriteString("\n")
	}
	return results, err
}
