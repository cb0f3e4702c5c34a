package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/datus/datus/planner/kb"
)

func versionCommand() command {
	return command{
		name:    "version",
		summary: "Print the version of this build",
		example: "datus version",
		declare: plain(func(_ context.Context, s *session, _ []string) error { return s.print(s.describeBuild()) }),
	}
}

func (s *session) version() string {
	if build, known := debug.ReadBuildInfo(); known && s.Version == "" {
		return cmp.Or(build.Main.Version, "(devel)")
	}
	return s.Version
}

func (s *session) describeBuild() string {
	facts := []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, fmt.Sprintf("KB format %d", kb.Format)}
	if build, known := debug.ReadBuildInfo(); known {
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				facts = append(facts, fmt.Sprintf("commit %.12s", setting.Value))
			case setting.Key == "vcs.modified" && setting.Value == "true":
				facts = append(facts, "modified")
			case setting.Key == "-tags":
				facts = append(facts, "tags "+setting.Value)
			}
		}
	}
	return fmt.Sprintf("datus %s (%s)\n", s.version(), strings.Join(facts, ", "))
}
