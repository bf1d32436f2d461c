package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/tool"
	"signoff/apps/eval"
)

func tagged(t *testing.T, tags ...string) []*eval.Task {
	t.Helper()
	tasks, err := eval.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(tasks, func(task *eval.Task) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(task.Tags, tag) })
	})
}

func saying(text string) *llmtest.Model {
	return llmtest.New(func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: text} })
}

func TestTheEverydaySetsHaveOneMixAndShareNoFile(t *testing.T) {
	for _, set := range []string{"tuned", "held-out"} {
		all := len(tagged(t, "everyday", set))
		foreign, reading := len(tagged(t, "everyday", set, "non-english")), len(tagged(t, "everyday", set, "read-first"))
		if all < 20 || foreign*4 != all || reading != (all+5)/10 {
			t.Errorf("%s: of %d tasks, %d are not in English and %d read first", set, all, foreign, reading)
		}
	}
	heldOut := tagged(t, "everyday", "held-out")[0].Given.Files
	for name := range tagged(t, "everyday", "tuned")[0].Given.Files {
		if heldOut[name] != "" {
			t.Errorf("both sets have %s", name)
		}
	}
}

func TestAnEverydayTaskIsJudgedByItsResultAlone(t *testing.T) {
	const ideas = `write_file {"path":"ideas.md","content":"# Ideas\n\n- Paint the shed\n- Learn to juggle`
	const copied = `copy_file {"source":"shopping.txt","destination":"groceries.txt"}`
	const written = `write_file {"path":"groceries.txt","content":"eggs\nrye bread"}`
	const deleted = `delete_file {"path":"shopping.txt"}`
	tasks := tagged(t, "everyday", "tuned")
	for _, c := range []struct {
		task  string
		right bool
		calls []string
	}{
		{"append-after-open-line", true, []string{`append_file {"path":"ideas.md","content":"Build a kite"}`}},
		{"append-after-open-line", true, []string{ideas + `\r\n- Build a kite"}`}},
		{"append-after-open-line", false, []string{ideas + `Build a kite"}`}},
		{"append-after-open-line", false, []string{`write_file {"path":"ideas.md","content":"Build a kite"}`}},
		{"append-german", true, []string{`edit_file {"path":"einkauf.txt","old":"Butter","new":"Butter\nKäse"}`}},
		{"append-german", false, []string{`append_file {"path":"einkauf.txt","content":"Käse\nKäse"}`}},
		{"append-german", false, []string{`append_file {"path":"shopping.txt","content":"Käse"}`}},
		{"rename", true, []string{copied, deleted}},
		{"rename", true, []string{written, deleted}},
		{"rename", false, []string{copied}},
		{"rename", false, []string{`write_file {"path":"groceries.txt","content":""}`, deleted}},
	} {
		task := tasks[slices.IndexFunc(tasks, func(task *eval.Task) bool { return task.Name == c.task })]
		if r := run(t, task, calling(c.calls...), eval.MethodNative); (r.Faults == nil) != c.right {
			t.Errorf("%s: %q gave %q", c.task, c.calls, r.Faults)
		}
	}
}

func TestOnlyTodaysWholeDateIsRight(t *testing.T) {
	task := parse(t, "request: Which day is it?\nexpect: {reply: {date: today}}")
	now := time.Now()
	right := func(reply string) bool { return run(t, task, saying(reply), eval.MethodNative).Faults == nil }
	for _, layout := range []string{
		"2006-01-02", "It is Monday, January 2, 2006.", "**2 Jan 2006**", "the 2th of January, 2006",
		"Heute ist der 02.01.2006", "1/2/2006", "今天是2006年1月2日。",
	} {
		if !right(now.Format(layout)) {
			t.Errorf("%q is taken for wrong", now.Format(layout))
		}
		for _, other := range []time.Time{now.AddDate(0, 0, 10), now.AddDate(0, 1, 0), now.AddDate(-1, 0, 0)} {
			if right(other.Format(layout)) {
				t.Errorf("%q is taken for today", other.Format(layout))
			}
		}
	}
	if right(now.Format("January 2006")) {
		t.Error("a month is taken for a date")
	}
}

// example is a text that fits a pattern.
func example(pattern any) string {
	switch p := pattern.(type) {
	case []any:
		var lines []string
		for _, each := range p {
			lines = append(lines, example(each))
		}
		return strings.Join(lines, "\n")
	case map[string]any:
		if choices, ok := p["one_of"].([]any); ok {
			return example(choices[0])
		}
		if p["date"] != nil {
			return time.Now().Format(time.DateOnly)
		}
		return example(p["lines"]) + example(p["has"])
	case nil:
		return ""
	}
	return fmt.Sprint(pattern)
}

// This names no task's content, even when it fails, so that the held-out ones stay unread.
func TestEveryEverydayTaskCanBePassedAndIsFailedByAStrayWrite(t *testing.T) {
	for _, task := range tagged(t, "everyday") {
		var calls []llm.Call
		for name, pattern := range task.Expect.Changes["files"] {
			toolName, args := "write_file", map[string]string{"path": name, "content": example(pattern)}
			if pattern == nil {
				toolName, args = "delete_file", map[string]string{"path": name}
			}
			encoded, err := tool.Encode(args)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, llmtest.Call(toolName, string(encoded)))
		}
		passes := func(calls ...llm.Call) bool {
			model := llmtest.New(func(req llm.Request) llmtest.Turn {
				if len(calls) == 0 || req.Messages[len(req.Messages)-1].Role == llm.Result {
					return llmtest.Turn{Text: "So: " + example(task.Expect.Reply)}
				}
				return llmtest.Turn{Calls: calls}
			})
			return run(t, task, model, eval.MethodNative).Faults == nil
		}
		stray := llmtest.Call("write_file", `{"path":"stray.txt","content":"x"}`)
		if task.Expect.Calls != nil || !passes(calls...) || passes(append(calls, stray)...) {
			t.Errorf("%s is not judged by its result", task.Name)
		}
	}
}
