package spec

import (
	"github.com/goccy/go-yaml/ast"
)

// builder turns the parser's tree into Nodes, expanding aliases and merges.
type builder struct {
	doc     *Document
	anchors map[string]ast.Node
	// values and size count what has been built.
	values, size int
}

func (b *builder) build(source ast.Node, depth int) *Node {
	n := &Node{doc: b.doc, Line: lineOf(source)}
	b.values++
	if len(b.doc.problems) > 0 || b.doc.exceeds(n.Line, depth, b.values, b.size) {
		return n
	}
	switch v := source.(type) {
	case nil, *ast.NullNode:
	case *ast.AnchorNode:
		b.anchors[v.Name.GetToken().Value] = v.Value
		return b.build(v.Value, depth+1)
	case *ast.AliasNode:
		name := v.Value.GetToken().Value
		if target, ok := b.anchors[name]; ok {
			return b.build(target, depth+1)
		}
		n.Errorf("*%s refers to no anchor above it; if it is text, quote it", name)
	case *ast.TagNode:
		n.Errorf("tags such as %s are not supported; if it is text, quote it", v.Start.Value)
	case *ast.MappingNode:
		n.kind, n.children = mapping, b.entries(v.Values, depth+1)
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range v.Values {
			n.children = append(n.children, b.build(item, depth+1))
		}
	case *ast.LiteralNode:
		n.kind, n.text, n.value, n.block = scalar, v.Value.Value, v.Value.Value, true
	case ast.ScalarNode:
		n.kind, n.text, n.value = scalar, v.GetToken().Value, v.GetValue()
	default:
		n.Errorf("this form of YAML is not supported; if it is text, quote it")
	}
	b.size += len(n.text)
	return n
}

// entries keeps the written order. A mapping's own keys beat merged ones.
func (b *builder) entries(pairs []*ast.MappingValueNode, depth int) []*Node {
	var entries, merged []*Node
	taken := map[string]bool{}
	for _, pair := range pairs {
		value := b.build(pair.Value, depth)
		if pair.Key.IsMergeKey() {
			sources := []*Node{value}
			if value.kind == list {
				sources = value.children
			}
			for _, source := range sources {
				merged = append(merged, source.Entries()...)
			}
			continue
		}
		key := b.build(pair.Key, depth)
		if len(b.doc.problems) > 0 {
			return nil
		}
		if key.kind != scalar {
			key.Errorf("a key must be a name; quote any value that starts with {")
		} else if taken[key.text] {
			key.Errorf("%q appears twice; remove one", key.text)
		}
		value.Key, value.Line, taken[key.text] = key.text, key.Line, true
		entries = append(entries, value)
	}
	for _, entry := range merged {
		if !taken[entry.Key] {
			entries, taken[entry.Key] = append(entries, entry), true
		}
	}
	return entries
}
