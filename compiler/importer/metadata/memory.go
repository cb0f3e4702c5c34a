package metadata

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

var errMemory = errors.New("too much memory")

// limitMemory cancels the context with errMemory once the process has grown by
// limit bytes. SQLite sorts outside Go's heap, and this build of it does not
// count what it allocates, so only the system can tell. Only Linux is asked.
func limitMemory(ctx context.Context, limit int) (context.Context, context.CancelFunc) {
	const interval = 10 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	if before, err := residentBytes(); err == nil {
		go func() {
			for ticks := time.Tick(interval); ; {
				select {
				case <-ctx.Done():
					return
				case <-ticks:
					if now, err := residentBytes(); err == nil && now-before > limit {
						cancel(errMemory)
					}
				}
			}
		}()
	}
	return ctx, func() { cancel(nil) }
}

func residentBytes() (int, error) {
	status, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var mapped, resident int
	_, err = fmt.Sscan(string(status), &mapped, &resident)
	return resident * os.Getpagesize(), err
}
