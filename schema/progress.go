package schema

// Progress hears of each step of long work, and returns the function to call
// when that step is done. It may be nil, and must be safe for concurrent use.
type Progress func(step string) (done func())

// Start announces a step.
func (p Progress) Start(step string) (done func()) {
	if p == nil {
		return func() {}
	}
	return p(step)
}
