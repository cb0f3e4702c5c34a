// Package guard puts limits of time and memory on work that cannot be
// cancelled, such as evaluating CUE or executing a template.
package guard

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"
)

// ErrRunaway matches the error of work that passed a limit.
var ErrRunaway = errors.New("over the limit")

// Limits says how much work may take. A zero field is no limit.
type Limits struct {
	Time time.Duration
	// Memory is how many bytes the heap of the whole process may grow by.
	Memory uint64
}

const (
	checkInterval = 5 * time.Millisecond
	// maxStack stops endless recursion well before the runtime ends the process for it, at 1 GB.
	maxStack = 128 << 20
)

// Run calls work and waits until it ends, passes a limit, or ctx is done. A
// panic in work becomes an error.
//
// After an error work may still be running: the caller must not read what work
// writes, and should exit soon.
func Run(ctx context.Context, limits Limits, work func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	started := time.Now()
	heapBefore, stacksBefore := memoryInUse()
	done := make(chan error, 1)
	go func() { done <- recovering(work) }()

	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if limits.Time > 0 && time.Since(started) > limits.Time {
				return fmt.Errorf("%w of %v of time", ErrRunaway, limits.Time)
			}
			heap, stacks := memoryInUse()
			if limits.Memory > 0 && heap > heapBefore+limits.Memory {
				return fmt.Errorf("%w of %d MiB of memory", ErrRunaway, limits.Memory>>20)
			}
			if stacks > stacksBefore+maxStack {
				return fmt.Errorf("%w of %d MiB of nested calls", ErrRunaway, maxStack>>20)
			}
		}
	}
}

func recovering(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	work()
	return nil
}

func memoryInUse() (heap, stacks uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}
