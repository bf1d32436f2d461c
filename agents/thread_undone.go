package agents

import (
	"context"
	"slices"
	"time"

	"signoff/agents/workflow"
	"signoff/store"
)

// undoSteps lists the steps of some undo runs that took their effect back, or may have.
func (e *Engine) undoSteps(ctx context.Context, undos []store.Run) (steps []*Step, err error) {
	for _, row := range undos {
		undo, err := e.replayRow(ctx, row)
		if err != nil {
			return nil, err
		}
		for _, s := range undo.Steps {
			if s.Status == Succeeded || s.Status == Unknown {
				steps = append(steps, s)
			}
		}
	}
	return steps, nil
}

// noteUndos tells a model of each undone step, on the first message that the person wrote after
// the undo, or else on the last message of all. So a note stays in its place as the thread grows.
func (e *Engine) noteUndos(ctx context.Context, threadID string, t *threadText) error {
	turns := slices.Concat(t.dropped, t.turns)
	if threadID == "" || t.last == 1 && len(turns[0]) == 1 {
		return nil
	}
	undos, err := e.db.UndosInThread(ctx, threadID)
	if err != nil || len(undos) == 0 {
		return err
	}
	steps, err := e.undoSteps(ctx, undos)
	if err != nil {
		return err
	}
	oldest := t.last - len(turns) + 1
	runs, err := e.db.ThreadRuns(ctx, threadID, max(oldest-1, 1), t.last)
	if err != nil {
		return err
	}
	for _, s := range steps {
		number := turnAfter(runs, s.EndedAt)
		if number < oldest {
			continue
		}
		turn := turns[min(number, t.last)-oldest]
		if len(turn) == 0 {
			continue
		}
		note, err := e.undoNote(ctx, s.Node.Undoes, s.Status)
		if err != nil {
			return err
		}
		if number > t.last {
			turn[len(turn)-1].undone += note
		} else {
			turn[0].undone += note
		}
	}
	return nil
}

// turnAfter is the number of the first turn that began after a time, which may be yet to come.
func turnAfter(runs []store.Run, at time.Time) int {
	number := 1
	for _, run := range runs {
		if run.CreatedAt.Before(at) {
			number = run.Turn + 1
		}
	}
	return number
}

func (e *Engine) undoNote(ctx context.Context, undone *workflow.Undone, status Status) (string, error) {
	const longest = 200
	r, err := e.replay(ctx, undone.Run)
	if err != nil {
		return "", err
	}
	sentence := headline(r.Step(undone.Step).Sentence, longest)
	if status == Unknown {
		return "\n\n[This earlier step may have been undone: " + sentence + "]", nil
	}
	return "\n\n[This earlier step was undone, so its change is gone: " + sentence + "]", nil
}
