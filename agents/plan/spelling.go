package plan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// respell gives a quoted value of several words the person's own spelling,
// where the model miscopied a letter or two of one word, and a file the
// person's own name for it.
func (c checker) respell(t *tool.Tool, args map[string]any, settled map[string]bool) {
	const mostRespelled = 20
	var request []string
	tried := 0
	for _, field := range given(t, args) {
		text, _ := field.Value.(string)
		value := strings.Fields(text)
		absolute := len(value) == 1 && path.IsAbs(text)
		if !absolute && (!field.Quoted || len(value) < 2) || settled[paramOf(field.Path)] || c.sources.of(field) != FromModel {
			continue
		}
		if tried++; tried > mostRespelled {
			return
		}
		if request == nil {
			request = token.FindAllString(c.Request, -1)
		}
		if absolute {
			field.Path.Set(args, c.lessInventedFolder(t, text, request))
			continue
		}
		var near []string
		for i := 0; i+len(value) <= len(request) && len(near) < 2; i++ {
			span := request[i : i+len(value)]
			if miscopied(span, value) && !slices.Contains(near, strings.Join(span, " ")) {
				near = append(near, strings.Join(span, " "))
			}
		}
		if len(near) == 1 && c.sources[FromPerson].has(wordsOf(near[0])) {
			field.Path.Set(args, near[0])
		}
	}
}

// lessInventedFolder turns /home/user/notes.txt back into the notes.txt that the
// person wrote, unless the model can have read of that top folder somewhere.
func (c checker) lessInventedFolder(t *tool.Tool, file string, request []string) string {
	top, _, nested := strings.Cut(file[1:], "/")
	told := func(text string) bool { return strings.Contains(text, "/"+top) }
	if !nested || path.Ext(file) == "" || told(t.Description+string(t.Params.Offered())) ||
		slices.ContainsFunc(c.Messages, func(m llm.Message) bool { return told(m.Text) }) {
		return file
	}
	for _, word := range request {
		if strings.HasSuffix(file, "/"+word) {
			return word
		}
	}
	return file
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
	if _, named := field.Path[len(field.Path)-1].(string); !named || field.Required || field.Filter {
		return false
	}
	phrase := wordsOf(textOf(field.Value))
	rest := c.sources[FromPerson]
	if !rest.has(phrase) || c.sources[FromSelection].has(phrase) || c.sources[FromResult].has(phrase) {
		return false
	}
	for _, other := range record {
		whole := wordsOf(textOf(other.Value))
		if other.Quoted && whole.has(phrase) && (whole != phrase || other.Required || other.Filter) {
			rest = words(strings.ReplaceAll(string(rest), string(whole), "\n"))
		}
	}
	return !rest.has(phrase)
}
