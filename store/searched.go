package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	maxSearchWords = 16
	// A search looks through the newest records first: so many pages of them, and then so many.
	nearPages, farPages = 4, 32
)

// searched is a list that can be searched. Its records are ordered by key, the highest first.
type searched[T any] struct {
	kind, table, columns, key string
	scan                      func(scanner) (T, error)
	cursor                    func(T) string
}

// list returns the page of the records that meet w, and have a word starting with each word of text.
//
// Looking up every match of a common word takes as long as the history is. So it tries the newest
// records first: if their matches overfill the page, no older one can be on it.
func (s searched[T]) list(ctx context.Context, db *DB, w where, text string, page Page) (List[T], error) {
	read := func(from string, w where) (List[T], error) {
		return listPage(ctx, db, from, w, s.key+" DESC", page, s.scan, s.cursor)
	}
	all := "SELECT " + s.columns + " FROM " + s.table
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.IsControl(r) })
	if len(words) == 0 {
		return read(all, w)
	}
	_ = db.indexPending(ctx) // on a full disk, what is indexed can still be found
	matches, argument := db.dialect.matching(words[:min(len(words), maxSearchWords)])
	matches += " AND kind = '" + s.kind + "'"

	for _, pages := range []int{nearPages, farPages} {
		newest := pages * page.Size()
		found, err := scanValue[int](db.QueryRow(ctx, "SELECT count(*) FROM ("+strings.Replace(matches, "?", "$1", 1)+" LIMIT $2) AS counted", argument, newest))
		if err != nil {
			return List[T]{}, err
		}
		if found < newest { // so it is quickest to fetch them all, and only then to filter and sort
			w.args = append(w.args, argument)
			matches = strings.Replace(matches, "?", fmt.Sprint("$", len(w.args)), 1)
			return read(fmt.Sprintf("WITH found AS MATERIALIZED (%s WHERE id IN (%s)) SELECT %s FROM found AS %s", all, matches, s.columns, s.table), w)
		}
		with, among := s.amongNewest(w, newest, matches, argument)
		if list, err := read(with+all, among); err != nil || list.Next != "" {
			return list, err
		}
	}
	w.and("id IN ("+matches+")", argument)
	return read(all, w)
}

// amongNewest selects the matches among the first records that meet w.
func (s searched[T]) amongNewest(w where, records int, matches, argument string) (with string, among where) {
	// Adding 0 keeps the planner from walking all entries in order of id to find the least.
	const firstEntry = "(SELECT min(id + 0) FROM search_entries WHERE ref IN (SELECT id FROM newest))"
	among.args = append(slices.Clip(w.args), records)
	with = fmt.Sprintf("WITH newest AS MATERIALIZED (SELECT id FROM %s%s ORDER BY %s DESC LIMIT $%d) ", s.table, &w, s.key, len(among.args))
	among.and("id IN (SELECT id FROM newest INTERSECT "+matches+" AND search_entries.id >= "+firstEntry+")", argument)
	return with, among
}
