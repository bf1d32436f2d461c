package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/skills"
)

// skillProse draws words with the skew of real text, so that common ones match most skills.
func skillProse(words *rand.Zipf, count int) string {
	var text strings.Builder
	for range count {
		for n := words.Uint64() + 700; n > 0; n /= 26 {
			text.WriteByte(byte('a' + n%26))
		}
		text.WriteString("ing ")
	}
	return text.String()
}

// writeSkills makes skills of the public median size: a 300-byte description and a 7 KB body.
func writeSkills(b *testing.B, count int) (skills.Options, *rand.Zipf) {
	dir, words := b.TempDir(), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 4, 20_000)
	body := skillProse(words, 1000)
	for i := range count {
		name := fmt.Sprint(strings.ReplaceAll(skillProse(words, 2), " ", "-"), i)
		text := fmt.Sprintf("---\nname: %s\ndescription: %s\nlicense: MIT\n---\n%s", name, skillProse(words, 43), body)
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name, "SKILL.md"), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return skills.Options{Sources: []skills.Source{{Name: "bench", Dir: dir}}}, words
}

// BenchmarkSkillsLoad includes the first search, which builds the index.
func BenchmarkSkillsLoad(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			options, _ := writeSkills(b, count)
			for b.Loop() {
				s := skills.Open(options).Snapshot()
				if len(s.Skills) != count || len(s.Search(s.Skills[0].Name, 1)) != 1 {
					b.Fatalf("%d skills loaded: %v", len(s.Skills), s.Problems)
				}
			}
		})
	}
}

func BenchmarkSkillsSearch(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		options, words := writeSkills(b, count)
		s, task := skills.Open(options).Snapshot(), skillProse(words, 20)
		s.Search(task, 1)
		b.Run(fmt.Sprint("search/", count), func(b *testing.B) {
			for b.Loop() {
				if len(s.Search(task, 8)) != 8 {
					b.Fatal("too few skills were found")
				}
			}
		})
		b.Run(fmt.Sprint("catalogue/", count), func(b *testing.B) {
			for b.Loop() {
				if !strings.Contains(s.Catalogue(b.Context(), task).Prompt, "search_skills") {
					b.Fatal("the catalogue was not narrowed")
				}
			}
		})
	}
}
