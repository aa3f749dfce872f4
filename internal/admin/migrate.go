package admin

import (
	"context"
	"errors"
	"fmt"
)

// Migration names what `ftid migrate` did.
type Migration struct {
	Applied []string `json:"applied"`
	Seeded  []string `json:"seeded"`
}

// FinishMigration fills those of the service's own secrets that are empty, and audits that with the
// migrations that have been applied.
func (a *Admin) FinishMigration(ctx context.Context, applied []string) (done Migration, err error) {
	done.Applied = applied
	done.Seeded, err = a.Secrets.Seed(ctx)
	if len(done.Applied)+len(done.Seeded) > 0 {
		detail := fmt.Sprintf("applied=%v seeded=%v", done.Applied, done.Seeded)
		err = errors.Join(err, a.Record(ctx, "", "migrate", "", detail))
	}
	return done, err
}
