package termtest_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/datus/datus/cmd/datus/internal/termtest"
)

func TestDrivesACommand(t *testing.T) {
	const script = `stty size; printf 'Name? '; read name; printf '\033[2J\033[Hhello %s' "$name"; exit 3`
	process := termtest.Start(t, exec.Command("sh", "-c", script))
	process.WaitFor("24 80", "Name?")
	process.Send("世界", termtest.Enter)

	assert.Equal(t, 3, process.Wait())
	assert.Contains(t, process.Screen(), "hello 世界")
	assert.NotContains(t, process.Screen(), "Name?")
	assert.Contains(t, process.Output(), "Name?")
}
