package monitor

import (
	"strconv"
	"strings"
	"time"
)

func detailed(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + " (" + detail + ")"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// span writes a duration as people say it: 0.4 ms, 12 ms, 1.5 s, 100 s.
func span(d time.Duration) string {
	value, unit := d.Seconds(), " s"
	if d.Round(time.Millisecond) < time.Second {
		value, unit = value*1000, " ms"
	}
	decimals := 0
	if value < 10 {
		decimals = 1
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', decimals, 64), ".0") + unit
}

// maxText bounds a reason or a value, in bytes, so that a bounded number of entries is bounded memory.
const maxText = 500

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "…"
}
