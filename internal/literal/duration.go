package literal

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

var (
	units = strings.NewReplacer("min", "m", "sec", "s")
	// unitSpace stands beside a unit. One between digits is a mistake.
	unitSpace = regexp.MustCompile(`[ \x{A0}]*(\pL+)[ \x{A0}]*`)
)

// ParseDuration reads seconds, or a time with its unit such as 200ms or 2 min. One that is too long, such as inf, is the longest there is.
func ParseDuration(text string) (time.Duration, error) {
	spelt := trim(text)
	seconds, err := ParseNumber(text)
	if err == nil {
		spelt += "s" // time.ParseDuration keeps the nanoseconds that a float64 would lose
	}
	switch d, unitErr := time.ParseDuration(units.Replace(unitSpace.ReplaceAllString(spelt, "$1"))); {
	case unitErr == nil:
		return d, nil
	case err == nil && !math.IsNaN(seconds.float):
		const longest = math.MaxInt64 / 1_000_000_000
		return time.Duration(math.Round(min(max(seconds.float, -longest), longest) * 1e9)), nil
	case strings.Contains(text, ","):
		return 0, fmt.Errorf("expected seconds, got %.60q; write decimals with a point", spelt)
	}
	return 0, fmt.Errorf("expected seconds, such as 1.5, got %.60q", trim(text))
}
