package guard_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/datus/datus/compiler/guard"
)

func TestWorkWithinTheLimitsEnds(t *testing.T) {
	ran := false
	require.NoError(t, guard.Run(t.Context(), guard.Limits{Time: time.Hour, Memory: 1 << 30}, func() { ran = true }))
	assert.True(t, ran)
}

func TestSlowWorkIsAbandoned(t *testing.T) {
	err := guard.Run(t.Context(), guard.Limits{Time: time.Millisecond}, func() { <-t.Context().Done() })
	require.ErrorIs(t, err, guard.ErrRunaway)
	assert.EqualError(t, err, "over the limit of 1ms of time")
}

func TestGreedyWorkIsAbandoned(t *testing.T) {
	err := guard.Run(t.Context(), guard.Limits{Time: time.Minute, Memory: 8 << 20}, func() {
		held := make([]byte, 64<<20)
		<-t.Context().Done()
		runtime.KeepAlive(held)
	})
	require.ErrorIs(t, err, guard.ErrRunaway)
	assert.EqualError(t, err, "over the limit of 8 MiB of memory")
}

func TestDeepWorkIsAbandoned(t *testing.T) {
	var descend func(depth int) byte
	descend = func(depth int) byte {
		var frame [1 << 10]byte
		if depth == 0 {
			<-t.Context().Done()
			return 0
		}
		frame[depth%len(frame)] = 1
		return frame[descend(depth-1)]
	}
	ended := make(chan struct{})
	t.Cleanup(func() { // The stack must not count in the next test's measurements.
		<-ended
		runtime.GC()
	})
	err := guard.Run(t.Context(), guard.Limits{Time: time.Minute}, func() {
		defer close(ended)
		descend(150_000)
	})
	assert.EqualError(t, err, "over the limit of 128 MiB of nested calls")
}

func TestCancellingEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := guard.Run(ctx, guard.Limits{}, func() {
		cancel()
		<-t.Context().Done()
	})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAPanicBecomesAnError(t *testing.T) {
	assert.EqualError(t, guard.Run(t.Context(), guard.Limits{}, func() { panic("boom") }), "panic: boom")
}

func BenchmarkQuickWork(b *testing.B) {
	for b.Loop() {
		require.NoError(b, guard.Run(b.Context(), guard.Limits{Time: time.Hour, Memory: 1 << 30}, func() {}))
	}
}
