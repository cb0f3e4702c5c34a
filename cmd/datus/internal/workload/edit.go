package workload

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Edit adds one to the number after the first mark in a file, as an editor saves it.
func Edit(dir, name, mark string) error {
	path := filepath.Join(dir, name)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, after, _ := strings.Cut(string(text), mark)
	rest := strings.TrimLeft(after, "0123456789")
	number, err := strconv.Atoi(after[:len(after)-len(rest)])
	if err != nil {
		return fmt.Errorf("%s has no number after %q", name, mark)
	}
	return os.WriteFile(path, []byte(before+mark+strconv.Itoa(number+1)+rest), 0o666)
}
