package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"signoff/cmd/web/config"
	"signoff/store"
)

type backupCommand struct {
	Folder string `arg:"" optional:"" type:"path" help:"A new folder to fill. Default: signoff-backup-DATE-TIME."`
}

// Run makes a folder that is itself a data folder. It gets its name only once it is whole.
func (b backupCommand) Run(ctx context.Context, f *flags) error {
	if f.Database != "" {
		return errors.New("this command backs up SQLite only: back PostgreSQL up with pg_dump, and copy the data folder and the workspace beside it")
	}
	to, err := filepath.Abs(cmp.Or(b.Folder, "signoff-backup-"+time.Now().Format("20060102-150405")))
	if err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s exists already: name a new folder", to)
	}
	if config.Holds(f.Data, to) || config.Holds(f.workspaceFolder(), to) {
		return fmt.Errorf("%s is inside the data folder or the workspace: name a folder elsewhere", to)
	}
	partial, err := os.MkdirTemp(filepath.Dir(to), filepath.Base(to)+".partial-")
	if err != nil {
		return fmt.Errorf("%w; name a new folder inside one that exists", err)
	}
	if err = f.backUp(ctx, partial); err == nil {
		err = os.Rename(partial, to)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("no backup was made: %w", err), os.RemoveAll(partial))
	}
	if !config.Holds(f.Data, f.workspaceFolder()) {
		fmt.Printf("The workspace %s is outside the data folder, and was not copied.\n", f.workspaceFolder())
	}
	_, err = fmt.Printf("Backed up to %s. To restore, stop Signoff and put a copy of that folder in the place of %s.\n", to, f.Data)
	return err
}

func (f *flags) backUp(ctx context.Context, to string) error {
	if err := store.Backup(ctx, f.Data, to); err != nil {
		return err
	}
	const configuration = "config.yaml"
	err := fs.WalkDir(os.DirFS(f.Data), ".", func(name string, entry fs.DirEntry, err error) error {
		ofThisServer := strings.HasPrefix(name, store.FileName) || name == "signoff.lock" || name == "token.lock" || name == filepath.Base(f.addressFile())
		if err == nil && name != "." && !ofThisServer && (name != configuration || f.Config == "") {
			err = copyEntry(filepath.Join(f.Data, name), filepath.Join(to, name), entry.Type())
		}
		if errors.Is(err, fs.ErrNotExist) {
			return ctx.Err() // deleted since its folder was listed
		}
		return cmp.Or(err, ctx.Err())
	})
	if err != nil || f.Config == "" {
		return err
	}
	return copyFile(f.Config, filepath.Join(to, configuration))
}

// copyEntry keeps a link as a link, and passes over pipes and sockets.
func copyEntry(from, to string, kind fs.FileMode) error {
	switch kind {
	case fs.ModeDir:
		return os.Mkdir(to, 0o700)
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		return copyFile(from, to)
	}
	return nil
}

func copyFile(from, to string) (err error) {
	source, err := os.Open(filepath.Clean(from))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(filepath.Clean(to), os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
