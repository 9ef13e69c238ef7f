package literal

import (
	"math"
	"strconv"
	"strings"
)

// FormatFloat writes the shortest text that ParseNumber reads back as f: 3, 0.5, 1000000, 1e-09, inf, nan.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case size == 0:
		return "0" // also for -0
	case size >= 1e-7 && size < 1e21:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, 64), "+"))
}
