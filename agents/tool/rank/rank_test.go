package rank_test

import (
	"slices"
	"testing"

	"signoff/agents/tool/rank"
)

var items = []rank.Item{
	{Name: "pdf-forms", Description: "Fill in PDF forms and merge documents."},
	{Name: "pdf", Description: "Extract text and tables from documents."},
	{Name: "tracker_getIssue", Description: "Fetch one ticket from GitHub."},
	{Name: "deploy", Description: "Deploying services to a cluster."},
	{Name: "翻译", Description: "把文档翻译成中文"},
	{Name: "rückblick", Description: "Übersicht der Woche"},
}

func TestBestMatchComesFirst(t *testing.T) {
	index := rank.New(items)
	for text, want := range map[string]string{
		"pdf": "pdf", "Please fill this PDF form": "pdf-forms", "show the issues": "tracker_getIssue", "github": "tracker_getIssue",
		"which service was deployed?": "deploy", "请翻译这个": "翻译", "U\u0308BERSICHT": "rückblick",
	} {
		if found := index.Search(text, 1); len(found) != 1 || items[found[0]].Name != want {
			t.Errorf("%q found %v, want %s", text, found, want)
		}
	}
}

func TestFillersAndStrangeWordsFindNothing(t *testing.T) {
	if found := rank.New(items).Search("to the zebra, and from it", 5); len(found) > 0 {
		t.Errorf("found %v", found)
	}
	if found := rank.New(nil).Search("pdf", 5); len(found) > 0 {
		t.Errorf("found %v among no items", found)
	}
}

func TestEqualsKeepTheirOrder(t *testing.T) {
	same := slices.Repeat(items[:1], 40)
	if found := rank.New(same).Search("merge", 3); !slices.Equal(found, []int{0, 1, 2}) {
		t.Errorf("found %v", found)
	}
}

func FuzzSearchGivesEachItemOnce(f *testing.F) {
	f.Add("getIssue 文档x\xff")
	f.Fuzz(func(t *testing.T, text string) {
		found := rank.New(append([]rank.Item{{Name: text, Description: text}}, items...)).Search(text, 100)
		if len(found) > 0 && !slices.Contains(found, 0) || len(slices.Compact(slices.Sorted(slices.Values(found)))) != len(found) {
			t.Errorf("found %v", found)
		}
	})
}
