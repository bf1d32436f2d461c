package files_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"signoff/agents/tool/files"
)

// Two Workspaces share nothing but the folder, as two nodes do.
func TestOfWritesFromSeveralNodesOnlyOneLands(t *testing.T) {
	first := open(t, nil)
	nodes := []*fixture{first}
	for range 3 {
		workspace, err := files.Open(first.dir)
		first.must(err)
		t.Cleanup(func() { first.must(workspace.Close()) })
		nodes = append(nodes, &fixture{T: t, dir: first.dir, tools: workspace.Tools()})
	}
	for round := range 20 {
		guard := first.prepare("write_file", args{"path": "a", "content": ""}).Guard
		var landed atomic.Int32
		var group sync.WaitGroup
		for i, node := range nodes {
			node.call.Guard = guard
			group.Go(func() {
				if _, err := node.run("write_file", args{"path": "a", "content": fmt.Sprint(round, i)}); err == nil {
					landed.Add(1)
				}
			})
		}
		if group.Wait(); landed.Load() != 1 {
			t.Fatalf("%d writes landed in round %d", landed.Load(), round)
		}
	}
}
