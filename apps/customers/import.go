package customers

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one import.
const (
	MaxImportBytes = 32 << 20
	MaxImportRows  = 250_000
)

// Import adds the customers of a CSV file, in one transaction. Problems name,
// by line, the rows that were passed over: bad ones, and those that the table
// already has. A file that cannot be read at all is an ErrInvalid.
func (b *Book) Import(ctx context.Context, from io.Reader) (imported int, problems []string, err error) {
	text, err := readText(from)
	if err != nil {
		return 0, nil, err
	}
	var r report
	rows, err := readRows(text, &r)
	if err != nil {
		return 0, nil, err
	}
	var fresh []Customer
	err = b.write(ctx, func(e *edit) error {
		all, err := e.reader().find(where{}, math.MaxInt32)
		if err != nil {
			return err
		}
		existing := make(map[Customer]bool, len(all))
		for _, c := range all {
			c.ID = 0
			existing[c] = true
		}
		for _, row := range rows {
			if existing[row.Customer] {
				r.skip(row.line, shorten(row.Name)+" is already in the table")
			} else {
				fresh = append(fresh, row.Customer)
			}
		}
		return e.insert(fresh)
	})
	if err != nil {
		return 0, nil, err
	}
	return len(fresh), r.list(), nil
}

func readText(from io.Reader) (string, error) {
	raw, err := io.ReadAll(io.LimitReader(from, MaxImportBytes+1))
	if err != nil {
		return "", fmt.Errorf("read the file: %w", err)
	}
	if len(raw) > MaxImportBytes {
		return "", invalid("the file is over %d MB; split it", MaxImportBytes>>20)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", invalid(`the file is not UTF-8 text; save it as "CSV UTF-8" and import it again`)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

type numbered struct {
	Customer
	line int
}

func readRows(text string, r *report) ([]numbered, error) {
	h, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	if columns := h.ignoredColumns(); len(columns) > 0 {
		r.problems = append(r.problems, "ignored columns: "+joinAnd(columns, mostShown))
	}
	var rows []numbered
	for reader := newReader(text, h.comma); len(rows)+r.skipped <= MaxImportRows; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			if broken.StartLine > h.line {
				r.skip(broken.StartLine, quoteProblem(broken))
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if line <= h.line || len(nonEmpty(cells)) == 0 {
			continue
		}
		if c, err := h.customer(cells); err != nil {
			r.skip(line, err.Error())
		} else {
			rows = append(rows, numbered{c, line})
		}
	}
	return nil, invalid("the file has over %d rows; split it", MaxImportRows)
}

func quoteProblem(broken *csv.ParseError) string {
	if broken.Line > broken.StartLine {
		return fmt.Sprintf("a quote is not closed, so the rows up to line %d were lost in it; close it and import the file again", broken.Line)
	}
	return `a quote is out of place; put the whole value in quotes, and write "" for a quote inside it`
}

// report lists the first problems of a file, and counts the rest.
type report struct {
	problems []string
	skipped  int
}

const mostReported = 100

func (r *report) skip(line int, reason string) {
	if r.skipped++; r.skipped <= mostReported {
		r.problems = append(r.problems, fmt.Sprintf("line %d was skipped: %s", line, reason))
	}
}

func (r *report) list() []string {
	if r.skipped > mostReported {
		return append(r.problems, fmt.Sprintf("%d more rows were skipped", r.skipped-mostReported))
	}
	return append([]string{}, r.problems...)
}
