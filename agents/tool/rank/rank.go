// Package rank orders named, described items, such as skills and tools, by
// their relevance to a text. It uses BM25 over word stems, and no model.
package rank

import (
	"cmp"
	"math"
	"slices"
)

const (
	// saturation and lengthEffect are BM25's k1 and b.
	saturation   = 1.2
	lengthEffect = 0.75
	// nameWeight is how many words of a description one word of a name counts for.
	nameWeight = 3
	// wholeName multiplies the score of an item when the text has every word of its name.
	wholeName = 1.5
	// maxText bounds what is read of a text or a description, in bytes.
	maxText = 4 << 10
)

// Item is one thing that can be found.
type Item struct{ Name, Description string }

// Index finds items. It never changes once made, and is safe for concurrent use.
type Index struct {
	postings map[string][]posting
	// nameTerms is the number of distinct terms in each item's name.
	nameTerms []int32
}

type posting struct {
	item   int32
	inName bool
	weight float32
}

// New indexes items.
func New(items []Item) *Index {
	x := &Index{postings: map[string][]posting{}, nameTerms: make([]int32, len(items))}
	lengths, total := make([]float32, len(items)), float32(0)
	stems := stemmer{}
	for i, item := range items {
		position := int32(i)
		add := func(text string, inName bool, weight float32) {
			for term := range stems.terms(text) {
				list := x.postings[term]
				if len(list) == 0 || list[len(list)-1].item != position {
					list = append(list, posting{item: position, inName: inName})
					x.postings[term] = list
					if inName {
						x.nameTerms[i]++
					}
				}
				list[len(list)-1].weight += weight
				lengths[i] += weight
			}
		}
		add(item.Name, true, nameWeight)
		add(item.Description, false, 1)
		total += lengths[i]
	}
	mean := total / float32(len(items))
	for _, list := range x.postings {
		rarity := float32(math.Log(1 + (float64(len(items)-len(list))+0.5)/(float64(len(list))+0.5)))
		for i, p := range list {
			damping := saturation * (1 - lengthEffect + lengthEffect*lengths[p.item]/mean)
			list[i].weight = rarity * p.weight * (saturation + 1) / (p.weight + damping)
		}
	}
	return x
}

// Search returns the positions, in the slice given to New, of at most limit
// items that share a word with text: the best first, and equals in their order.
// Only the first 4 KiB of text count.
func (x *Index) Search(text string, limit int) []int {
	scores, named := make([]float32, len(x.nameTerms)), make([]int32, len(x.nameTerms))
	seen := map[string]bool{}
	var found []int
	for term := range (stemmer{}).terms(text) {
		if seen[term] {
			continue
		}
		seen[term] = true
		for _, p := range x.postings[term] {
			if scores[p.item] == 0 {
				found = append(found, int(p.item))
			}
			scores[p.item] += p.weight
			if p.inName {
				named[p.item]++
			}
		}
	}
	for _, item := range found {
		if named[item] > 0 && named[item] == x.nameTerms[item] {
			scores[item] *= wholeName
		}
	}
	return best(found, max(limit, 0), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
}

// best returns the first of items in order, and reuses their slice. A common word
// finds most items, so it sorts only those that may still be among the first.
func best(items []int, limit int, order func(a, b int) int) []int {
	kept, worst := items[:0], -1
	trim := func() {
		slices.SortFunc(kept, order)
		kept = kept[:min(len(kept), limit)]
	}
	for _, item := range items {
		if worst < 0 || order(item, worst) < 0 {
			if kept = append(kept, item); limit > 0 && len(kept)/2 >= limit {
				trim()
				worst = kept[limit-1]
			}
		}
	}
	trim()
	return kept
}
