package store

import "context"

// Attachment is a text file that belongs to one thread.
type Attachment struct {
	Name string
	Size int64
}

// InsertAttachment adds a file to a thread. It returns ErrConflict if the name is taken.
func (tx *Tx) InsertAttachment(threadID, name, content string) error {
	return tx.changeOne(ErrConflict, "INSERT INTO attachments (thread_id, name, size, content) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
		threadID, name, len(content), content)
}

// Attachments lists a thread's files by name.
func (db *DB) Attachments(ctx context.Context, threadID string) ([]Attachment, error) {
	return listAll(ctx, db, func(row scanner) (a Attachment, err error) {
		err = row.Scan(&a.Name, &a.Size)
		return a, err
	}, "SELECT name, size FROM attachments WHERE thread_id = $1 ORDER BY name", threadID)
}

// AttachmentText returns one file's content.
func (db *DB) AttachmentText(ctx context.Context, threadID, name string) (string, error) {
	return orNotFound(scanValue[string](db.QueryRow(ctx, "SELECT content FROM attachments WHERE thread_id = $1 AND name = $2", threadID, name)))
}
