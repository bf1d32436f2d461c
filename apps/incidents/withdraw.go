package incidents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"signoff/agents"
	"signoff/store"
)

// lookAgain is the pause before another try at a run that could not be withdrawn yet.
const lookAgain = 200 * time.Millisecond

// Watch withdraws the cards of incidents as they resolve, until ctx ends. What is
// still to withdraw is in the table, so a restart loses none.
func (d *Desk) Watch(ctx context.Context) {
	resolved := d.engine.Subscribe(topicResolved)
	defer resolved.Close()
	for {
		var again <-chan time.Time
		if done, err := d.withdrawAll(ctx); err != nil && ctx.Err() == nil {
			slog.Error("the cards of resolved incidents will be withdrawn later", "error", err)
			again = time.After(25 * lookAgain)
		} else if !done {
			again = time.After(lookAgain)
		}
		select {
		case <-ctx.Done():
			return
		case <-again:
		case <-resolved.Ready:
			resolved.Take()
		}
	}
}

func (d *Desk) withdrawAll(ctx context.Context) (done bool, err error) {
	resolved, err := d.reader(ctx).incidents("WHERE withdrawing")
	if err != nil || len(resolved) == 0 {
		return true, err
	}
	runs, err := d.openRuns(ctx)
	if err != nil {
		return false, err
	}
	var settled []int64
	for _, incident := range resolved {
		if over, err := d.withdraw(ctx, incident, runs[incident.ID]); err != nil {
			return false, err
		} else if over {
			settled = append(settled, incident.ID)
		}
	}
	if settled == nil {
		return false, nil
	}
	return len(settled) == len(resolved), d.write(ctx, func(e *edit) error {
		for _, id := range settled {
			if _, err := e.Exec("UPDATE incidents SET withdrawing = FALSE WHERE id = $1", id); err != nil {
				return err
			}
		}
		return nil
	})
}

// openRuns gives, by incident, the runs of the triage workflow and the triage agent that have not ended.
func (d *Desk) openRuns(ctx context.Context) (map[int64][]*agents.Run, error) {
	runs := map[int64][]*agents.Run{}
	// A run that leaves waiting between two lists is found by the last.
	for _, status := range []agents.Status{agents.Queued, agents.Running, agents.Waiting, agents.Running} {
		for page, more := (store.Page{Limit: 500}), true; more; more = page.After != "" {
			list, err := d.engine.Runs(ctx, store.RunFilter{Agent: Triage, Status: string(status)}, page)
			if err != nil {
				return nil, err
			}
			for _, row := range list.Items {
				run, err := d.engine.Run(ctx, row.ID)
				if err != nil {
					return nil, err
				}
				var about subject
				_ = json.Unmarshal(run.Definition.Input, &about) // other input is about no incident
				runs[about.Incident] = append(runs[about.Incident], run)
			}
			page.After = list.Next
		}
	}
	return runs, nil
}

// withdraw stops the runs that began while the incident was open, and reports whether none is left.
func (d *Desk) withdraw(ctx context.Context, incident Incident, runs []*agents.Run) (over bool, err error) {
	over = true
	for _, run := range runs {
		switch {
		case run.Ended() || run.CreatedAt.After(incident.ResolvedAt):
		case !mayStop(run):
			over = false
		default:
			_, err := d.engine.Withdraw(ctx, run.ID, fmt.Sprintf("incident %d is resolved, so this is no longer needed", incident.ID))
			if err != nil && !errors.Is(err, agents.ErrConflict) {
				return false, err
			}
		}
	}
	return over, nil
}

// mayStop spares a reply that is being written, a call that is having its effect, and a workflow that has yet to assign.
func mayStop(run *agents.Run) bool {
	if run.State() == agents.Waiting {
		return true
	}
	assigned := slices.ContainsFunc(run.Steps, func(s *agents.Step) bool { return s.Call.Tool == assignTool && s.Settled() })
	atModel := slices.ContainsFunc(run.Steps, func(s *agents.Step) bool { return s.Child != nil })
	return run.Kind == agents.KindWorkflow && assigned && atModel
}
