package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mailgun/raymond/v2"
	"github.com/mailgun/raymond/v2/ast"
	"github.com/mailgun/raymond/v2/parser"

	"signoff/agents/tool"
)

// printHelper cannot clash with a field, since no field's name holds a $.
const printHelper = "$print"

var tagOpening = regexp.MustCompile(`^\{\{~?[{&]?`)

// Asker is who asks an agent, and when. A prompt has them as {{@user}} and {{@today}}.
type Asker struct {
	User string
	Now  time.Time
}

// Render checks input against the agent's Input, and fills the prompt with it.
// Values go in as they are: never escaped, rounded or read as a template. A list
// or an object is written as JSON.
func (a *Agent) Render(input json.RawMessage, asker Asker) (string, error) {
	var err error
	if a.Input != nil {
		if input, err = a.Input.Check(input); err != nil {
			return "", fmt.Errorf("input of agent %s: %w", a.Name, err)
		}
	}
	values, err := tool.DecodeArgs(input)
	if err != nil {
		return "", fmt.Errorf("input of agent %s: %w", a.Name, err)
	}
	if !strings.Contains(a.Prompt, "{{") {
		return a.Prompt, nil
	}
	text, err := render(a.Prompt, values, asker)
	if err != nil {
		return "", fmt.Errorf("prompt of agent %s: %w", a.Name, err)
	}
	return text, nil
}

func render(prompt string, values map[string]any, asker Asker) (text string, err error) {
	defer recoverInto(&err)
	program, err := parsePrompt(prompt)
	if err != nil {
		return "", err
	}
	template, err := raymond.Parse(printingPlainly(prompt, program))
	if err != nil {
		return "", err
	}
	template.RegisterHelper(printHelper, printValue)
	template.RegisterHelper("lookup", func(from any, key string, options *raymond.Options) raymond.SafeString {
		return printValue(options.Eval(from, key))
	})
	data := raymond.NewDataFrame()
	data.Set("user", asker.User)
	data.Set("today", asker.Now.Format("Monday, 2006-01-02")) // no time of day, so the prompt stays the same all day
	return template.ExecWith(withFalseZeros(values), data)
}

func parsePrompt(prompt string) (program *ast.Program, err error) {
	defer recoverInto(&err)
	return parser.Parse(prompt)
}

// recoverInto catches the run-time panics that raymond passes on, as for {{list.[-1]}}.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the template cannot be used: %v", cause)
	}
}

// printingPlainly sends each {{value}} through printValue, since raymond has no
// switch for HTML escaping.
func printingPlainly(prompt string, program *ast.Program) string {
	var out strings.Builder
	done := 0
	for _, position := range slices.Sorted(slices.Values(valueTags(nil, program))) {
		end := position + len(tagOpening.FindString(prompt[position:]))
		out.WriteString(prompt[done:end] + printHelper + " ")
		done = end
	}
	return out.String() + prompt[done:]
}

// valueTags appends the positions of the tags that print a value.
func valueTags(positions []int, program *ast.Program) []int {
	if program == nil {
		return positions
	}
	for _, statement := range program.Body {
		switch s := statement.(type) {
		case *ast.MustacheStatement:
			if len(s.Expression.Params) == 0 {
				positions = append(positions, s.Pos)
			}
		case *ast.BlockStatement:
			positions = valueTags(valueTags(positions, s.Program), s.Inverse)
		}
	}
	return positions
}

func printValue(value any) raymond.SafeString {
	if value == nil {
		return ""
	}
	encoded, _ := tool.Encode(value) // it was decoded from JSON
	return raymond.SafeString(tool.Text(encoded))
}

// withFalseZeros makes {{#if count}} false for 0. Other numbers stay as their digits.
func withFalseZeros(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Float64(); err == nil && n == 0 {
			return 0
		}
	case []any:
		for i := range v {
			v[i] = withFalseZeros(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withFalseZeros(v[name])
		}
	}
	return value
}

// Opening is the message for an agent that is given only its input: the fields that
// its prompt does not show, since a model needs a message to answer.
func (a *Agent) Opening(input json.RawMessage) string {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(input, &values) // anything else has no fields
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if shown := regexp.MustCompile(`\{\{[^}]*\b` + regexp.QuoteMeta(name) + `\b`); !shown.MatchString(a.Prompt) {
			lines = append(lines, name+": "+tool.Text(values[name]))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "Go ahead.")
}
