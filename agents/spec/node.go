package spec

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

type kind int

const (
	empty kind = iota
	scalar
	list
	mapping
)

// Node is one value of a Document. Reading it as the wrong type reports a
// problem and gives the zero value. A nil Node is an absent key: it reads as
// the zero value of any type, with no problem.
type Node struct {
	// Key is set on the entries of a mapping.
	Key  string
	Line int

	doc      *Document
	kind     kind
	children []*Node
	// text is a scalar as written, and value is what YAML takes it for.
	text  string
	value any
	// block text starts on the line after its key.
	block bool
}

// Errorf reports an error on the node's line. The node must not be nil.
func (n *Node) Errorf(format string, args ...any) { n.doc.errorf(n.Line, format, args...) }

// Warnf reports a warning on the node's line. The node must not be nil.
func (n *Node) Warnf(format string, args ...any) {
	n.doc.report(n.Line, true, fmt.Sprintf(format, args...))
}

func (n *Node) mustBe(what string) { n.Errorf("%s must be %s", cmp.Or(n.Key, "this"), what) }

func (n *Node) childrenOf(want kind, what string) []*Node {
	if n == nil || n.kind == empty {
		return nil
	}
	if n.kind != want {
		n.mustBe(what)
		return nil
	}
	return n.children
}

// Entries reads a mapping with any keys, in written order.
func (n *Node) Entries() []*Node { return n.childrenOf(mapping, "a mapping, such as {key: value}") }

// List reads a list.
func (n *Node) List() []*Node { return n.childrenOf(list, "a list, such as [a, b]") }

// Fields reads a mapping whose keys must be among the known ones.
func (n *Node) Fields(known ...string) map[string]*Node {
	fields := map[string]*Node{}
	for _, entry := range n.Entries() {
		if slices.Contains(known, entry.Key) {
			fields[entry.Key] = entry
		} else {
			entry.Errorf("unknown key %q; %s", entry.Key, Suggest(entry.Key, known))
		}
	}
	return fields
}

// Text reads any scalar as it was written, so 0755 and 1.10 keep their digits.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	if n.kind != scalar {
		n.mustBe("text; quote it if it is empty, ~ or null, or starts with { or [")
	}
	return n.text
}

// Texts reads a list of scalars.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Bool reads true or false.
func (n *Node) Bool() bool {
	if n == nil {
		return false
	}
	value, ok := n.value.(bool)
	if !ok {
		n.mustBe("true or false")
	}
	return value
}

// Count reads a whole number that is at least the given one.
func (n *Node) Count(least int) int {
	if n == nil {
		return 0
	}
	if value, ok := n.value.(uint64); ok && value <= math.MaxInt32 && int(value) >= least {
		return int(value)
	}
	n.mustBe(fmt.Sprintf("a whole number from %d to %d, with no quotes", least, math.MaxInt32))
	return 0
}

// Duration reads a positive length of time, such as 30s.
func (n *Node) Duration() time.Duration {
	if n == nil {
		return 0
	}
	value, err := time.ParseDuration(n.text)
	if err != nil || value <= 0 {
		n.mustBe("a length of time with its unit, such as 30s or 5m")
		return 0
	}
	return value
}

// Value reads anything, as maps, slices and scalars. Integers are int64 or uint64.
func (n *Node) Value() any {
	switch {
	case n == nil:
		return nil
	case n.kind == list:
		items := make([]any, len(n.children))
		for i, item := range n.children {
			items[i] = item.Value()
		}
		return items
	case n.kind == mapping:
		object := make(map[string]any, len(n.children))
		for _, entry := range n.children {
			object[entry.Key] = entry.Value()
		}
		return object
	}
	return n.value
}
