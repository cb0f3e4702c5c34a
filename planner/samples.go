package planner

import (
	"context"
	"fmt"

	"github.com/datus/datus/planner/kb"
	"github.com/datus/datus/schema"
)

// Sampler fetches rows of the columns that a table's record lists.
type Sampler interface {
	Sample(ctx context.Context, namespace string, table *schema.Record, limit int) (schema.Sample, error)
}

// sampleKey is all that a fetch depends on.
type sampleKey struct {
	namespace string
	table     schema.Digest
	limit     int
}

// gatherSamples gives the sample rows for each change of the plan. Rows of a
// table whose record stays the same are carried over; the rest are fetched, once.
func (a Applier) gatherSamples(ctx context.Context, plan *Plan) ([]kb.Samples, error) {
	all := make([]kb.Samples, len(plan.Changes))
	fetched := map[sampleKey]schema.Sample{}
	for i, change := range plan.Changes {
		if change.After == nil || change.After.Config.SampleRows == 0 {
			continue
		}
		samples, err := a.carriedSamples(ctx, change)
		if err == nil {
			err = a.fetchSamples(ctx, change.After, samples, fetched)
		}
		if err != nil {
			return nil, err
		}
		all[i] = samples
	}
	return all, nil
}

func (a Applier) carriedSamples(ctx context.Context, change Change) (kb.Samples, error) {
	if change.Before == nil || change.resample || change.Before.Config.SampleRows != change.After.Config.SampleRows {
		return kb.Samples{}, nil
	}
	reader, err := a.Store.Open(ctx, change.folder)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	samples, err := reader.Samples(ctx)
	for _, record := range change.Records {
		if record.Kind == schema.KindTable {
			delete(samples, record.Path)
		}
	}
	return samples, err
}

// fetchSamples adds to samples what the KB's tables still lack.
func (a Applier) fetchSamples(ctx context.Context, content *schema.KB, samples kb.Samples, fetched map[sampleKey]schema.Sample) error {
	defer a.Progress.Start(content.Name + ": taking sample rows")()
	for _, table := range content.Records {
		if _, carried := samples[table.Key().Path]; carried || table.Table == nil || table.Table.Unsampled || len(table.Table.Columns) == 0 {
			continue
		}
		key := sampleKey{content.Config.Namespace, table.Digest(), content.Config.SampleRows}
		if _, known := fetched[key]; !known {
			sample, err := a.Sampler.Sample(ctx, key.namespace, table, key.limit)
			if err != nil {
				return fmt.Errorf("cannot take sample rows of %s for subagent %s: %w", table.Path, content.Name, err)
			}
			fetched[key] = sample
		}
		samples[table.Key().Path] = fetched[key]
	}
	return nil
}
