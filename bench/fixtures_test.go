package bench

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/apps/customers"
	"signoff/e2e/rig"
	"signoff/store"
)

// formats are the files that decide what a fixture holds.
var formats = []string{"store/migrations/*.sql", "store/migrations/sqlite/*", "apps/customers/migrations/*", "store/events.go", "bench/fixtures_test.go"}

// fixture is an installation with a copy of the database that fill makes through the engine. The database is kept in .tools.
func fixture(b *testing.B, name string, fill func(embedded)) *rig.Server {
	digest := sha256.New()
	for _, pattern := range formats {
		paths, _ := filepath.Glob(filepath.Join(rig.Root(), pattern)) // the patterns are valid
		for _, path := range paths {
			content, err := os.ReadFile(path)
			check(b, err)
			digest.Write(content)
		}
	}
	home := filepath.Join(rig.Root(), ".tools", "fixtures", name)
	dir := filepath.Join(home, fmt.Sprintf("%.6x", digest.Sum(nil)))
	if _, err := os.Stat(dir); err != nil {
		check(b, os.RemoveAll(home))
		e := embed(b, dir+".part", fourSteps)
		fill(e)
		_, err := e.Runs(b.Context(), store.RunFilter{Text: "index"}, store.Page{}) // a search brings the index up to date
		check(b, err)
		e.close()
		check(b, os.Rename(dir+".part", dir))
	}
	s := rig.New(b, readA)
	check(b, os.CopyFS(s.Data, os.DirFS(dir)))
	return s.Write("workflows/flow.yaml", "steps: [{id: a, tool: list_files, args: {path: .}}]")
}

// history has so many runs and customers. Of the runs, 60% are workflows with a decided card, 39% are turns of
// short threads, and 1% are the turns of the newest thread. Each message has the word "report", one in a hundred
// has "invoice", and the very first has "zeppelin".
func history(b *testing.B, runs int) *rig.Server {
	const turnsEach, every = 3, 73 // 13 threads and 60 workflows
	return fixture(b, fmt.Sprint("history-", runs), func(e embedded) {
		ctx := b.Context()
		converse := func(n, turns int) (err error) {
			thread, words := "", rand.NewZipf(rand.New(rand.NewPCG(uint64(n), 1)), 1.1, 4, 20_000)
			for turn := 0; turn < turns && err == nil; turn++ {
				text := "Report on " + skillProse(words, 12)
				if n == 0 && turn == 0 {
					text += "zeppelin"
				} else if (n*turnsEach+turn)%100 == 1 {
					text += "invoice"
				}
				thread, err = e.turn(ctx, thread, text)
			}
			return err
		}
		together(b, 64, func(n int) bool { return n < runs/100*every }, func(n int) error {
			if n%every < 13 {
				return converse(n, turnsEach)
			}
			return e.approveThrough(ctx)
		})
		check(b, converse(1, runs/100))
		book, err := customers.Open(ctx, e.db, func() {})
		check(b, err)
		_, _, err = book.Import(ctx, strings.NewReader(customerFile(runs)))
		check(b, err)
	})
}

// waiting has so many runs, each of which waits on a card.
func waiting(b *testing.B, runs int) *rig.Server {
	return fixture(b, fmt.Sprint("waiting-", runs), func(e embedded) {
		together(b, 64, func(n int) bool { return n < runs }, func(int) error {
			row, err := e.start(b.Context())
			if err == nil {
				_, err = e.Wait(b.Context(), row.ID)
			}
			return err
		})
	})
}

// customerFile is a CSV file. One row in twenty is in London, and only the last in Zermatt.
func customerFile(rows int) string {
	var file strings.Builder
	file.WriteString("name,email,company,city\n")
	for i := range rows {
		city := fmt.Sprint("Town ", i%500)
		if i == rows-1 {
			city = "Zermatt"
		} else if i%20 == 0 {
			city = "London"
		}
		fmt.Fprintf(&file, "Person %d,person%[1]d@example.com,Company %d,%s\n", i, i%2000, city)
	}
	return file.String()
}
