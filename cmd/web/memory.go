package main

import (
	"net/http"
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// heapFloor keeps a small heap from being collected hundreds of times a second under load. It is never touched, so it takes no memory.
	heapFloor = 16 << 20
	// restAfter is the quiet after which what a burst took is given back to the system.
	restAfter = 750 * time.Millisecond
)

// resting gives memory back whenever requests have stopped coming.
func resting(next http.Handler) http.Handler {
	floor := make([]byte, heapFloor)
	rest := time.AfterFunc(restAfter, debug.FreeOSMemory)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer runtime.KeepAlive(floor)
		defer rest.Reset(restAfter)
		next.ServeHTTP(w, r)
	})
}
