package main

import (
	"context"

	"fingertrackid.dev/ftid/internal/migrate"
)

type migrateCommand struct{ operatorFlags }

func (*migrateCommand) Help() string {
	return `It converts what an earlier release has stored, which then refuses requests: see docs/changelog.md.
It also gives the sealing key and the canary their first values. Running it again is safe, and
finishes a run that was interrupted.

Example:

  FTID_SPANNER_DATABASE=projects/P/instances/I/databases/ftid FTID_SECRET_PREFIX=projects/P/secrets/ftid ftid migrate`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	return c.connect(ctx, func(o operator) error {
		progress := func(line string) { o.note("%s", line) }
		applied, err := migrate.Run(ctx, o.Store.Client().DatabaseName(), o.now, progress, o.dial...)
		if err != nil {
			return err
		}
		done, err := o.FinishMigration(ctx, applied)
		if err != nil {
			return err
		}
		var lines grid
		for _, name := range done.Applied {
			lines = append(lines, []any{"Applied", name})
		}
		for _, name := range done.Seeded {
			lines = append(lines, []any{"Seeded", name})
		}
		return o.print(done, append(lines, []any{"The database is up to date."}))
	})
}
