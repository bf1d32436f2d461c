package store

import "context"

// Person is someone who can sign in. Runs, threads and decisions hold their Name,
// so it never changes and never passes to anyone else.
type Person struct {
	ID       string
	Name     string
	Role     Role
	Disabled bool
	// Subject is who they are at an OIDC provider, if that is how they sign in.
	Subject string
}

const personColumns = "people.id, name, role, disabled, subject"

func scanPerson(row scanner) (p Person, err error) {
	err = row.Scan(&p.ID, &p.Name, &p.Role, &p.Disabled, &p.Subject)
	return p, err
}

// InsertPerson adds someone whose name came from CleanName. It returns ErrConflict
// if anyone has that name, in any letter case.
func (tx *Tx) InsertPerson(p Person) error {
	return tx.changeOne(ErrConflict, "INSERT INTO people (id, name, name_key, role, disabled, subject) VALUES ($1, $2, $3, $4, FALSE, $5) ON CONFLICT DO NOTHING",
		p.ID, p.Name, nameKey(p.Name), p.Role, p.Subject)
}

// UpdatePerson stores a person's Role and Disabled. Disabling also shuts them out.
func (tx *Tx) UpdatePerson(p Person) error {
	err := tx.changeOne(ErrNotFound, "UPDATE people SET role = $1, disabled = $2 WHERE id = $3", p.Role, p.Disabled, p.ID)
	if err != nil || !p.Disabled {
		return err
	}
	return tx.ShutOut(p.Name)
}

// ShutOut ends a person's sessions, and revokes their personal tokens and their invitation.
func (tx *Tx) ShutOut(name string) error {
	if err := tx.run("DELETE FROM tokens WHERE kind IN ($1, $2) AND owner = $3", PersonalToken, Invitation, name); err != nil {
		return err
	}
	return tx.run("UPDATE sessions SET ended = TRUE WHERE owner = $1", name)
}

// Person returns the person with an id.
func (tx *Tx) Person(id string) (Person, error) {
	return orNotFound(scanPerson(tx.QueryRow("SELECT "+personColumns+" FROM people WHERE id = $1", id)))
}

// PersonBySubject returns the person whom an OIDC provider knows as subject.
func (tx *Tx) PersonBySubject(subject string) (Person, error) {
	return orNotFound(scanPerson(tx.QueryRow("SELECT "+personColumns+" FROM people WHERE subject = $1 AND subject <> ''", subject)))
}

// People lists everyone, in order of name.
func (db *DB) People(ctx context.Context, page Page) (List[Person], error) {
	var w where
	w.andIfSet("name_key > ?", page.After)
	return listPage(ctx, db, "SELECT "+personColumns+" FROM people", w, "name_key", page, scanPerson, func(p Person) string { return nameKey(p.Name) })
}
