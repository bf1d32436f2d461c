package e2e

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

// A pause goes on beside the later blows, and half of them outlast the node's lease.
func TestKillCampaignOnThreeNodes(t *testing.T) {
	t.Parallel()
	nodes, database := cluster(t, campaignServer(t), 3)
	var paused sync.Mutex // held during a pause, so that two nodes are always left
	frozen, dealt := -1, map[string]int{}
	runCampaign(t, nodes, setting("SIGNOFF_KILLS", 10), func(random *rand.Rand) {
		time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
		target := random.IntN(len(nodes))
		blow := []string{"kill", "pause", "kill", "kill", "database stop", "kill", "pause", "kill", "kill", "database crash"}[dealt["all"]%10]
		dealt["all"]++
		if paused.TryLock() {
			frozen = -1
			paused.Unlock()
		} else if blow == "pause" {
			blow = "kill"
		}
		if target == frozen {
			target = (target + 1) % len(nodes)
		}
		switch dealt[blow]++; blow {
		case "kill":
			nodes[target].Kill()
			nodes[target].Start()
		case "pause":
			paused.Lock()
			frozen = target
			nodes[target].Pause()
			time.AfterFunc([]time.Duration{14 * time.Second, time.Second}[dealt[blow]%2], func() {
				defer paused.Unlock()
				nodes[target].Resume()
			})
		default:
			map[string]func(){"database stop": database.Stop, "database crash": database.Crash}[blow]()
			equal(t, "starting the database", database.Start(), nil)
		}
	})
	paused.Lock()
	defer paused.Unlock()
	t.Log(dealt)
}
