package store_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode"

	"signoff/store"
)

func addPerson(t *testing.T, db *store.DB, typed string) error {
	t.Helper()
	name, err := store.CleanName(typed)
	want(t, err, nil)
	return db.Write(t.Context(), func(tx *store.Tx) error {
		return tx.InsertPerson(store.Person{ID: store.NewID(), Name: name, Role: store.Member})
	})
}

func TestANameIsTakenInEveryLetterCase(t *testing.T) {
	db, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"Ada Byron", "o'neil+ops@example.com", "Straße", "Οδυσσεύς", "Ирина", "Işık", "山田 太郎", "अनु"} {
		want(t, addPerson(t, db, name), nil)
		for range 20 {
			recased := strings.Map(func(r rune) rune { return unicode.To(random.IntN(2), r) }, name)
			want(t, addPerson(t, db, " "+strings.ReplaceAll(recased, " ", "\u00a0 ")), store.ErrConflict)
		}
	}
	want(t, addPerson(t, db, "STRASSE"), store.ErrConflict)
}

func TestNamesThatNobodyCanHave(t *testing.T) {
	for _, name := range []string{
		"", " . ", "OWNER", "ówner", "ｏｗｎｅｒ", "Sign-off", "web hook", "policy.", "schedule:nightly", "\u0455chedule",
		"ada\u200b", "ada\u3164", "ada\ufe0f", "<b>", "a\x00", "\xff", strings.Repeat("a", 65),
	} {
		if cleaned, err := store.CleanName(name); err == nil {
			t.Errorf("%q was taken as %q", name, cleaned)
		}
	}
}

func FuzzCleanName(f *testing.F) {
	f.Add(" Zoe\u0308  Ｂ ")
	f.Add("Own\u00ader")
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := store.CleanName(typed)
		if err != nil {
			return
		}
		if again, err := store.CleanName(name); again != name || err != nil || strings.EqualFold(name, store.Owner) {
			t.Errorf("%q became %q, and then %q, %v", typed, name, again, err)
		}
	})
}

func TestATokenEndsWithItsTime(t *testing.T) {
	db, now := open(t, t.TempDir()), time.Now()
	var secret string
	want(t, db.Write(t.Context(), func(tx *store.Tx) (err error) {
		secret, err = tx.IssueToken(store.Token{ID: "one", Kind: store.Invitation, Owner: store.Owner, ExpiresAt: now.Add(time.Hour)})
		return err
	}), nil)
	_, _, err := db.TokenBySecret(t.Context(), secret, now)
	want(t, err, nil)
	_, _, err = db.TokenBySecret(t.Context(), secret, now.Add(time.Hour))
	want(t, err, store.ErrNotFound)
}
