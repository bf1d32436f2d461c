package mcp

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"signoff/agents/tool"
)

// State is how a server is doing.
type State string

// A Failed server is tried again, after longer and longer pauses.
const (
	Connecting State = "connecting"
	Connected  State = "connected"
	Failed     State = "failed"
	Disabled   State = "disabled"
)

// Status describes one server. Secrets in its text are masked.
type Status struct {
	Name  string
	State State
	// Error says why the state is Failed.
	Error string
	Tools []*tool.Tool
	// Warnings name the tools that are left out, and why.
	Warnings []string
	// Output is the end of the program's error output.
	Output string
}

// Status describes the servers in written order.
func (m *Manager) Status() []Status {
	setup, servers := m.current()
	taken := map[string]bool{}
	for _, name := range setup.Reserved {
		taken[name] = true
	}
	var all []Status
	for _, s := range servers {
		status := s.status()
		status.Error, status.Output = setup.Secrets.Mask(status.Error), setup.Secrets.Mask(status.Output)
		status.Tools = slices.DeleteFunc(status.Tools, func(t *tool.Tool) bool {
			clashes := taken[t.Name]
			if clashes {
				status.Warnings = append(status.Warnings, fmt.Sprintf("%s is left out, as another tool has that name; rename the server", t.Name))
			}
			taken[t.Name] = true
			return clashes
		})
		all = append(all, status)
	}
	return all
}

func (s *server) status() Status {
	s.mutex.Lock()
	status := Status{Name: s.def.Name, State: s.state, Error: s.failure, Tools: slices.Clone(s.catalogue.tools), Warnings: slices.Clone(s.catalogue.warnings)}
	s.mutex.Unlock()
	status.Output = s.lastOutput()
	return status
}

const (
	shownOutput = 4 << 10
	// keptOutput has room for the longest secret before the part that is shown, so none is shown by half.
	keptOutput = shownOutput + 64<<10
)

// tail keeps the end of a stream.
type tail struct {
	mutex sync.Mutex
	data  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.data = append(t.data, data[max(0, len(data)-keptOutput):]...)
	t.data = t.data[max(0, len(t.data)-keptOutput):]
	return len(data), nil
}

func (t *tail) reset() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.data = nil
}

func (s *server) lastOutput() string {
	s.output.mutex.Lock()
	text := string(s.output.data)
	s.output.mutex.Unlock()
	if text == "" {
		return ""
	}
	text = s.credentials.MaskHead(s.secrets.MaskHead(text))
	return strings.TrimSpace(strings.ToValidUTF8(text[max(0, len(text)-shownOutput):], ""))
}
