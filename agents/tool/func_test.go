package tool_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"signoff/agents/tool"
)

func ExampleFunc() {
	type refund struct {
		Order int64  `json:"order" tool:"quoted"`
		Note  string `json:"note,omitempty" jsonschema:"Why"`
	}
	t := tool.Func("refund", "Refund an order.",
		func(_ context.Context, in refund) (int64, error) { return in.Order, nil },
		tool.WithSentence(func(in refund) string { return fmt.Sprint("Refund order ", in.Order) }))

	args := []byte(`{"order": 9007199254740993}`)
	out, err := t.Run(context.Background(), args)
	fmt.Println(t.Describe(args))
	fmt.Println(string(out), err)
	// Output:
	// Refund order 9007199254740993
	// 9007199254740993 <nil>
}

func greet(ctx context.Context, in person) (string, error) {
	return "<" + in.Name + "> from " + tool.CallOf(ctx).User, nil
}

func TestFunc(t *testing.T) {
	made := tool.Func("greet", "Greet.", greet, tool.WithPrepare(func(_ context.Context, in person) (tool.Prepared, error) {
		return tool.Prepared{}, &tool.Question{Text: "Which " + in.Name + "?"}
	}))
	ctx, args := tool.WithCall(t.Context(), tool.Call{User: "owner"}), []byte(`{"name":"Ann"}`)
	if out, err := made.Run(ctx, args); string(out) != `"<Ann> from owner"` || err != nil || made.Validate() != nil {
		t.Errorf("got %s, %v", out, err)
	}
	if _, err := made.Run(ctx, []byte(`{"name":1}`)); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("got %v", err)
	}
	_, err := made.Prepare(ctx, args)
	if question, ok := errors.AsType[*tool.Question](err); !ok || question.Text != "Which Ann?" {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAMarkedToolIsRepeatable(t *testing.T) {
	if tool.Func("a", "", greet).Repeatable() || !tool.Func("a", "", greet, tool.ReadOnly()).Repeatable() || !tool.Func("a", "", greet, tool.Idempotent()).Repeatable() {
		t.Error("the marks are wrong")
	}
}

func TestValidate(t *testing.T) {
	for _, faulty := range []*tool.Tool{tool.Func("two words", "", greet), tool.Func("", "", greet), {Name: "bare"}} {
		if faulty.Validate() == nil {
			t.Errorf("%q passed", faulty.Name)
		}
	}
}

func TestDefaultSentence(t *testing.T) {
	made := tool.Func("ship", "", func(context.Context, order) (bool, error) { return true, nil })
	for args, want := range map[string]string{
		`{`:                                 "Run ship",
		`{"id":9007199254740993,"zip":"1"}`: "Run ship with zip 1, id 9007199254740993",
		`{"rows":[1,2,3,4,5]}`:              "Run ship with rows[0] 1, rows[1] 2, rows[2] 3, rows[3] 4, …",
		`{"zip":"` + strings.Repeat("é", 50) + `"}`: "Run ship with zip " + strings.Repeat("é", 40) + "…",
	} {
		if got := made.Describe([]byte(args)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPreviewAsText(t *testing.T) {
	preview := tool.Preview{Sentence: "Delete 1", Diff: "-a", Table: [][]string{{"name", "city"}, {"Ann", "Oslo"}}}
	if got := preview.String(); got != "Delete 1\n-a\nname\tcity\nAnn\tOslo" {
		t.Errorf("got %q", got)
	}
}
