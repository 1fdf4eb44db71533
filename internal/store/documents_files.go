package store

import (
	"context"
	"database/sql"
	"errors"
)

// ErrSuperseded means that another process has begun to store the files of another commit.
var ErrSuperseded = errors.New("the default branch moved while its files were being indexed\nhint: try again")

// An IndexedFile has no Content if it was read and found useless, and no Blob either if it is gone.
type IndexedFile struct {
	// Path must be valid UTF-8.
	Path, Blob, Content string
}

// A FileVersion says which blob is stored for a path, and how many bytes of it.
type FileVersion struct {
	Path, Blob string
	Size       int
}

// CodeOwners is the file of that name, which each kind of forge reads in its own way.
type CodeOwners struct{ ForgeKind, Content string }

func (d Documents) files(ctx context.Context, where string, args ...any) ([]IndexedFile, error) {
	return all(ctx, d.s, func(rows *sql.Rows, f *IndexedFile) error { return rows.Scan(&f.Path, &f.Blob, &f.Content) },
		`SELECT path, blob_id, content FROM indexed_files `+where, args...)
}

// Files returns the content of those of the paths that are known. Ask for some hundreds at most.
func (d Documents) Files(ctx context.Context, paths []string) (map[string]string, error) {
	where := among(d, "path", paths)
	files, err := d.files(ctx, where.String(), where.args...)
	contents := make(map[string]string, len(files))
	for _, file := range files {
		contents[file.Path] = file.Content
	}
	return contents, err
}

// ChangedFiles returns those that last changed after one revision and up to another.
func (d Documents) ChangedFiles(ctx context.Context, after, upTo int64) ([]IndexedFile, error) {
	return d.files(ctx, `WHERE repository_id = $1 AND revision > $2 AND revision <= $3`, d.id, after, upTo)
}

// FileVersions lists the files that are not gone.
func (d Documents) FileVersions(ctx context.Context) ([]FileVersion, error) {
	return all(ctx, d.s, func(rows *sql.Rows, v *FileVersion) error { return rows.Scan(&v.Path, &v.Blob, &v.Size) },
		`SELECT path, blob_id, size FROM indexed_files WHERE repository_id = $1 AND blob_id <> ''`, d.id)
}

// BeginFiles makes commit the only one whose files may be stored. It returns [ErrSuperseded] if the target is neither that nor
// seen, which the caller read before it asked the forge: so an older commit never takes over from a newer.
func (d Documents) BeginFiles(ctx context.Context, seen, commit string) error {
	return d.revise(ctx, func(tx *sql.Tx, _ int64) error { return d.retarget(ctx, tx, seen, commit) })
}

func (d Documents) retarget(ctx context.Context, tx *sql.Tx, seen, commit string) error {
	isOurs, err := changes(ctx, tx, `UPDATE indexes SET files_target = $3 WHERE repository_id = $1 AND files_target IN ($2, $3)`, d.id, seen, commit)
	if err == nil && !isOurs {
		return ErrSuperseded
	}
	return err
}

// PutFiles stores files of the commit that was begun, or returns [ErrSuperseded].
func (d Documents) PutFiles(ctx context.Context, commit string, files []IndexedFile) error {
	size := func(f IndexedFile) int { return len(f.Content) }
	return reviseEach(ctx, d, files, size, func(tx *sql.Tx, revision int64, some []IndexedFile) error {
		err := d.retarget(ctx, tx, commit, commit)
		for i := 0; i < len(some) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, `INSERT INTO indexed_files (repository_id, path, revision, blob_id, size, content) VALUES ($1, $2, $3, $4, $5, $6)
				ON CONFLICT (repository_id, path) DO UPDATE SET revision = excluded.revision, blob_id = excluded.blob_id, size = excluded.size, content = excluded.content`,
				d.id, some[i].Path, revision, some[i].Blob, size(some[i]), storable(some[i].Content))
		}
		return err
	})
}

// FinishFiles records that the commit that was begun is stored whole, or returns [ErrSuperseded].
func (d Documents) FinishFiles(ctx context.Context, commit string, owners CodeOwners) error {
	return d.revise(ctx, func(tx *sql.Tx, _ int64) error {
		err := d.retarget(ctx, tx, commit, commit)
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE indexes SET files_commit = files_target WHERE repository_id = $1`, d.id)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO code_owners AS o (repository_id, forge_kind, content) VALUES ($1, $2, $3)
				ON CONFLICT (repository_id) DO UPDATE SET forge_kind = excluded.forge_kind, content = excluded.content
				WHERE o.forge_kind <> excluded.forge_kind OR o.content <> excluded.content`, d.id, owners.ForgeKind, storable(owners.Content))
		}
		return err
	})
}

// CodeOwners returns that of the last commit that was stored whole.
func (d Documents) CodeOwners(ctx context.Context) (CodeOwners, error) {
	found, err := all(ctx, d.s, func(rows *sql.Rows, o *CodeOwners) error { return rows.Scan(&o.ForgeKind, &o.Content) },
		`SELECT forge_kind, content FROM code_owners WHERE repository_id = $1`, d.id)
	if len(found) == 0 {
		return CodeOwners{}, err
	}
	return found[0], err
}
