package customers_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"signoff/apps/customers"
)

func TestImportReadsFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,email,company,city\nZoë Lee,zoe@example.com,\"Acme, Inc\",Rome\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for name, file := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":           utf16,
		"sep line":         "sep=;\nName;Email;Company;City\nZoë Lee;zoe@example.com;Acme, Inc;Rome",
		"tabs, reordered":  "TOWN\tE-mail Address\tOrganisation\tFull_Name\nRome\tzoe@example.com\tAcme, Inc\t Zoë Lee \n",
		"title and blanks": "Customer,,,\nOur \"best\" ones\n\n" + clean + ",,,\n \n",
		"split names":      "First Name,Last Name,Email,Company,City,\nZoë,Lee,zoe@example.com, \"Acme, Inc\",Rome,\n",
		"name and surname": "Name|Surname|Email|Company|City\nZoë|Lee|zoe@example.com|Acme, Inc|Rome\n",
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, "")
			imported, problems, err := f.Import(t.Context(), strings.NewReader(file))
			check(t, err)
			equal(t, []any{imported, problems}, []any{1, []string{}})
			equal(t, f.all(), []string{"Zoë Lee|zoe@example.com|Acme, Inc|Rome"})
		})
	}
}

func TestImportNamesWhatItPassesOver(t *testing.T) {
	f := open(t, "name\nAnn\n")
	imported, problems, err := f.Import(t.Context(), strings.NewReader(
		"name,email,phone\nBob,,1\n,x@example.com,\nCy,nope,\nRay, Di,,2\nTotal: 5\nAnn,,\nE\"d,,\n\"Fay,,\nGus,,\n"))
	check(t, err)
	equal(t, imported, 1)
	want := []string{"ignored columns: phone", "line 3 was skipped: name", "line 4 was skipped: email", "line 5 was skipped: it has more cells",
		"line 6 was skipped: it has one cell", "line 8 was skipped: a quote is out", "line 9 was skipped: a quote is not closed, so the rows up to line 10", "line 7 was skipped: Ann is already"}
	for i := range min(len(want), len(problems)) {
		problems[i] = problems[i][:min(len(want[i]), len(problems[i]))]
	}
	equal(t, problems, want)
}

func TestImportRefusesWhatItCannotRead(t *testing.T) {
	f := open(t, "")
	for file, remedy := range map[string]string{
		"name\nZo\xeb\n":            "CSV UTF-8",
		"n\x00a\x00m\x00e\x00":      "CSV UTF-8",
		"Ann Lee,ann@example.com\n": "header",
		"":                          "header",
		strings.Repeat("x", customers.MaxImportBytes+1):             "32 MB",
		"name\n" + strings.Repeat("a\n", customers.MaxImportRows+1): "rows",
	} {
		_, _, err := f.Import(t.Context(), strings.NewReader(file))
		fails(t, err, customers.ErrInvalid, remedy)
	}
	equal(t, f.changes.Load(), 0)
}

func TestExportHasNoLiveFormulaAndIsReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	alphabet := []rune(`=+-@'";, aë＝`)
	text := func() string {
		runes := make([]rune, random.IntN(6))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	f := open(t, crowd(1100))
	for range 200 {
		_, err := f.Add(t.Context(), customers.Customer{Name: text() + "n", Email: "+a@example.com", Company: text(), City: text()})
		check(t, err)
	}
	var file bytes.Buffer
	check(t, f.Export(t.Context(), &file))
	records, err := csv.NewReader(bytes.NewReader(file.Bytes())).ReadAll()
	check(t, err)
	for _, record := range records {
		for cell := range strings.SplitSeq(strings.Join(record, ";"), ";") {
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 {
				t.Errorf("%q holds a live formula", record)
			}
		}
	}
	equal(t, open(t, file.String()).all(), f.all())
}

func FuzzImport(f *testing.F) {
	f.Add(team)
	f.Add("sep=;\n;first;;\n\"a\"\"\";'=1;;;x\n;\n\"")
	f.Fuzz(func(t *testing.T, file string) {
		book := open(t, "")
		imported, _, err := book.Import(t.Context(), strings.NewReader(file))
		if err != nil && !errors.Is(err, customers.ErrInvalid) {
			t.Fatal(err)
		}
		equal(t, len(book.all()), imported)
	})
}
