package plan

import (
	"slices"
	"strings"
	"unicode"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// respelled gives a quoted value of several words the person's own spelling, where the model
// miscopied a letter or two of one word. A form of a name that the person declined is no slip.
func (c checker) respelled(t *tool.Tool, call Proposed, settled map[string]bool) Proposed {
	const mostRespelled = 20
	if !c.makes(Spelling) {
		return call
	}
	args := decode(call.Args)
	suspects := slices.DeleteFunc(given(t, args), func(f tool.Field) bool {
		return !f.Quoted || settled[paramOf(f.Path)] || len(strings.Fields(textOf(f.Value))) < 2 || c.sources.of(f) != FromModel
	})
	if len(suspects) == 0 || !words.IsEnglish(c.Request) {
		return call
	}
	request := words.Token.FindAllString(c.Request, -1)
	for _, field := range suspects[:min(len(suspects), mostRespelled)] {
		value := strings.Fields(textOf(field.Value))
		var near []string
		for i := 0; i+len(value) <= len(request) && len(near) < 2; i++ {
			span := request[i : i+len(value)]
			if miscopied(span, value) && !slices.Contains(near, strings.Join(span, " ")) {
				near = append(near, strings.Join(span, " "))
			}
		}
		if len(near) == 1 && c.sources.texts[FromPerson].Has(words.Of(near[0])) {
			field.Path.Set(args, near[0])
		}
	}
	return call.amended(Spelling, t, args)
}

func miscopied(original, copied []string) bool {
	slips := 0
	for i := range original {
		if strings.EqualFold(original[i], copied[i]) {
			continue
		}
		if slips++; slips > 1 || !nearly(original[i], copied[i]) {
			return false
		}
	}
	return slips == 1
}

// nearly reports that two words differ in one place, by little. Numbers never do.
func nearly(one, other string) bool {
	if strings.ContainsFunc(one+other, unicode.IsDigit) {
		return false
	}
	a, b := []rune(strings.ToLower(one)), []rune(strings.ToLower(other))
	same := 0
	for ; len(a) > 0 && len(b) > 0 && a[0] == b[0]; same++ {
		a, b = a[1:], b[1:]
	}
	for ; len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]; same++ {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	differing := max(len(a), len(b))
	return differing <= 2 && same > 2*differing
}

// borrowed reports an optional value that the person wrote only as a part of
// the record's other values, such as a surname taken for a company.
func (c checker) borrowed(field tool.Field, record []tool.Field) bool {
	if _, named := field.Path[len(field.Path)-1].(string); !named || field.Required || field.Filter || !c.makes(Borrowed) {
		return false
	}
	phrase := words.Of(textOf(field.Value))
	rest := c.sources.texts[FromPerson]
	if !rest.Has(phrase) || c.sources.texts[FromSelection].Has(phrase) || c.sources.texts[FromResult].Has(phrase) {
		return false
	}
	for _, other := range record {
		whole := words.Of(textOf(other.Value))
		if other.Quoted && whole.Has(phrase) && (whole != phrase || other.Required || other.Filter) {
			rest = rest.Without(whole)
		}
	}
	return !rest.Has(phrase)
}
