package schedule

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimesThroughChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, line, from, want string }{
		{"Europe/Berlin", "30 2 * * *", "2030-03-30 12:00", "03-31 03:00 +0200, 04-01 02:30 +0200"},
		{"Europe/Berlin", "30 2 * * *", "2030-10-26 12:00", "10-27 02:30 +0200, 10-28 02:30 +0100"},
		{"Europe/Berlin", "0,30 2,3 * * *", "2030-03-30 12:00", "03-31 03:00 +0200, 03-31 03:30 +0200, 04-01 02:00 +0200"},
		{"Europe/Berlin", "0 */2 * * *", "2030-10-27 01:00", "10-27 02:00 +0200, 10-27 04:00 +0100"},
		{"Europe/Berlin", "30 * * * *", "2030-03-31 01:00", "03-31 01:30 +0100, 03-31 03:30 +0200"},
		{"Europe/Berlin", "30 * * * *", "2030-10-27 01:45", "10-27 02:30 +0200, 10-27 02:30 +0100, 10-27 03:30 +0100"},
		{"Europe/Berlin", "@hourly", "2030-10-27 01:45", "10-27 02:00 +0200, 10-27 02:00 +0100, 10-27 03:00 +0100"},
		{"America/New_York", "30 1 * * *", "2030-11-02 12:00", "11-03 01:30 -0400, 11-04 01:30 -0500"},
		{"Australia/Lord_Howe", "15 2 * * *", "2030-10-05 12:00", "10-06 02:30 +1100, 10-07 02:15 +1100"},
		{"Australia/Lord_Howe", "45 1 * * *", "2030-04-06 12:00", "04-07 01:45 +1100, 04-08 01:45 +1030"},
		{"America/Havana", "@daily", "2030-03-09 12:00", "03-10 01:00 -0400, 03-11 00:00 -0400"},
		{"America/Havana", "@daily", "2030-11-02 12:00", "11-03 00:00 -0400, 11-04 00:00 -0500"},
		{"America/Santiago", "30 23 * * sat", "2030-04-06 12:00", "04-06 23:30 -0300, 04-13 23:30 -0400"},
		{"Pacific/Apia", "0 12 * * *", "2011-12-29 13:00", "12-31 00:00 +1400, 12-31 12:00 +1400"},
		{"Europe/Berlin", "0 6 2 1 *", "2040-12-31 12:00", "01-02 06:00 +0100"},
		{"UTC", "0 0 29 2 *", "2096-03-01 00:00", "02-29 00:00 +0000"},
		{"UTC", "CRON_TZ=Asia/Kolkata 0 9 * * *", "2030-01-01 00:00", "01-01 09:00 +0530"},
		{"UTC", "0 0 * * 7", "2030-01-01 00:00", "01-06 00:00 +0000, 01-13 00:00 +0000"},
		{"UTC", "0 0 * * 5-7/2", "2030-01-01 00:00", "01-04 00:00 +0000, 01-06 00:00 +0000, 01-11 00:00 +0000"},
		{"UTC", "0 0 * * Sat-Sun", "2030-01-01 00:00", "01-05 00:00 +0000, 01-06 00:00 +0000, 01-12 00:00 +0000"},
	} {
		zone, err := time.LoadLocation(c.zone)
		require.NoError(t, err)
		at, err := time.ParseInLocation("2006-01-02 15:04", c.from, zone)
		require.NoError(t, err)
		l, err := parseLine(c.line)
		require.NoError(t, err)
		var got []string
		for range strings.SplitSeq(c.want, ",") {
			at = l.next(at)
			got = append(got, at.Format("01-02 15:04 -0700"))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), "%s in %s", c.line, c.zone)
	}
}

func TestATimeIsNotFoundAgainInTheRepeatedHour(t *testing.T) {
	l, err := parseLine("CRON_TZ=Europe/Berlin 30 2 * * *")
	require.NoError(t, err)
	secondTime := time.Date(2030, 10, 27, 1, 10, 0, 0, time.UTC) // 02:10 in winter time
	assert.Equal(t, time.Date(2030, 10, 28, 1, 30, 0, 0, time.UTC), l.next(secondTime).UTC())
}

func FuzzLine(f *testing.F) {
	for _, text := range []string{"30 2 * * 1-7/2", "CRON_TZ=Europe/Berlin @daily", "TZ=UTC", "TZ=UTC TZ=UTC * * * *", "* * 29 feb ?"} {
		f.Add(text, int64(1_900_000_000))
	}
	f.Fuzz(func(t *testing.T, text string, seconds int64) {
		if l, err := parseLine(text); err == nil {
			after := time.Unix(seconds%(1<<33), 0)
			require.True(t, l.next(after).After(after))
		}
	})
}
