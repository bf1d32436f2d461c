package plan

import (
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/skills"
)

const readFileTool = "read_file"

// fileName matches no skill's name, since those have no dot.
var fileName = regexp.MustCompile(`^[^@\s]+\.[a-z]{2,4}$`)

// lineRange is a sign that the person wants only part of a file.
var lineRange = regexp.MustCompile(`(?i)\blines?\b|\b\d+\b`)

// withFiles mends three slips: a file taken for a skill; a range of lines that nobody
// named, before any of the file has been seen; and a skill's script without the file that it is for.
func (s *Session) withFiles(call llm.Call) llm.Call {
	if s.tool(readFileTool) == nil || call.Args == nil {
		return call
	}
	args := decode(call.Args)
	switch name, _ := args["name"].(string); {
	case call.Name == skills.ReadTool && fileName.MatchString(name):
		return readOf(name)
	case call.Name == readFileTool && s.endsWithRequest() && !s.hasHistory() && !lineRange.MatchString(s.Request):
		delete(args, "from_line")
		delete(args, "lines")
	case call.Name == skills.ScriptTool && args["args"] == nil && len(s.namedFiles()) == 1 && s.namedFiles()[0] != args["path"]:
		args["args"] = s.namedFiles()
	default:
		return call
	}
	call.Args = encode(args)
	return call
}

func readOf(path string) llm.Call {
	return llm.Call{Name: readFileTool, Args: encode(map[string]string{"path": path})}
}

// namedFiles lists the files that a short request for a skill names, less those to leave
// alone, and the attached ones, which the model has.
func (s *Session) namedFiles() (names []string) {
	const longest = 500
	if !s.Instructed || s.tool(readFileTool) == nil || !s.endsWithRequest() || len(s.Request) > longest {
		return nil
	}
	shown := s.Messages[len(s.Messages)-1].Text
	request := exception.ReplaceAllString(s.Request, "")
	for _, at := range token.FindAllStringIndex(request, -1) {
		if at[0] > 0 && strings.ContainsAny(request[at[0]-1:at[0]], `.:~\0123456789`) {
			continue // only the end of a path or an address
		}
		if name := request[at[0]:at[1]]; fileName.MatchString(name) && !strings.Contains(shown, "attachments/"+strings.TrimPrefix(name, "attachments/")+":") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// readsOfNamedFiles stands in for a reply without calls. Left to itself, a small model
// fills in a skill's template without looking at the files.
func (s *Session) readsOfNamedFiles() (reads []llm.Call) {
	for _, name := range s.namedFiles() {
		if request := wordsOf(s.Request); !request.has(wordsOf("to "+name)) && !request.has(wordsOf("as "+name)) { // one to write
			reads = append(reads, readOf(name))
		}
	}
	return reads
}

// startingWithReads mends a skill's first calls, if the request names files. It drops those that take the /name
// for a path, read that skill again or have no tool, and puts first the reads that the rest would go without.
func (s *Session) startingWithReads(calls []llm.Call) []llm.Call {
	reads := s.readsOfNamedFiles()
	if reads == nil {
		return calls
	}
	command, _, _ := strings.Cut(strings.TrimSpace(s.Request), " ")
	calls = slices.DeleteFunc(slices.Clone(calls), func(call llm.Call) bool {
		args := decode(call.Args)
		path, _ := args["path"].(string)
		return s.tool(call.Name) == nil || command[0] == '/' && (strings.TrimPrefix(path, "/") == command[1:] || call.Name == skills.ReadTool && args["name"] == command[1:])
	})
	for i, call := range calls {
		args := decode(call.Args)
		if name, ok := strings.CutPrefix(textOf(args["path"]), command+"/"); ok && slices.Contains(s.namedFiles(), name) {
			args["path"] = name
			calls[i].Args = encode(args)
		}
	}
	if len(calls) == 0 || slices.ContainsFunc(calls, func(call llm.Call) bool { return call.Name == skills.ScriptTool }) {
		return calls
	}
	return append(slices.DeleteFunc(reads, func(read llm.Call) bool {
		name := wordsOf(textOf(decode(read.Args)["path"]))
		return slices.ContainsFunc(calls, func(call llm.Call) bool { return wordsOf(textOf(decode(call.Args)["path"])).has(name) })
	}), calls...)
}
