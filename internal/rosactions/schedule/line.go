package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container often has no zones of its own

	"github.com/robfig/cron/v3"

	"bt_executor/internal/bt"
)

// This file reads a cron line. next.go finds its times.

var lineType = bt.TextType("cron", func(text string) (*line, error) {
	l, err := parseLine(text)
	if err != nil {
		return nil, fmt.Errorf("%.60q is no good as a cron line: %w", text, err)
	}
	return l, nil
})

type line struct {
	text   string
	zone   *time.Location     // nil for the calendar's
	fields *cron.SpecSchedule // in UTC, which stands for a wall clock that is never changed
}

var (
	fieldNames = []string{"minute", "hour", "day", "month", "weekday"}
	words      = []string{"@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"}
	weekdays   = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

func parseLine(text string) (_ *line, err error) {
	fields := strings.Fields(text)
	l := &line{text: strings.Join(fields, " ")}
	// The library would read the zone too, but panics if nothing follows it.
	if name, zoned := strings.CutPrefix(strings.TrimPrefix(l.text, "CRON_"), "TZ="); zoned {
		name, _, _ = strings.Cut(name, " ")
		if l.zone, err = time.LoadLocation(name); err != nil || name == "" {
			return nil, fmt.Errorf("there is no time zone %.60q; write one such as Europe/Berlin or UTC", name)
		}
		fields = fields[1:]
	}
	if err := checkFields(fields); err != nil {
		return nil, err
	}
	if len(fields) == len(fieldNames) {
		fields[4] = sundayAsZero(fields[4])
	}
	parsed, err := cron.ParseStandard("TZ=UTC " + strings.ToLower(strings.Join(fields, " ")))
	if err != nil {
		return nil, err
	}
	if l.fields = parsed.(*cron.SpecSchedule); l.fields.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("it never fires, since none of its months has such a day")
	}
	return l, nil
}

// checkFields tries each field by itself, so that an error can name it.
func checkFields(fields []string) error {
	if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
		if len(fields) > 1 || !slices.Contains(words, strings.ToLower(fields[0])) {
			return fmt.Errorf(`the words are %s; for an interval, use the port "every"`, strings.Join(words, ", "))
		}
		return nil
	}
	if len(fields) != len(fieldNames) {
		return fmt.Errorf("it needs 5 fields (%s) and has %d; 30 2 * * * is 02:30 every day", strings.Join(fieldNames, ", "), len(fields))
	}
	ranges := []string{"0 to 59", "0 to 23", "1 to 31", "1 to 12, or jan to dec", "0 to 7, or sun to sat"}
	for i, field := range fields {
		alone := []string{"*", "*", "*", "*", "*"}
		if alone[i] = field; fieldNames[i] == "weekday" {
			alone[i] = sundayAsZero(field)
		}
		if _, err := cron.ParseStandard("TZ=UTC " + strings.Join(alone, " ")); err != nil || slices.Contains(strings.Split(field, ","), "") {
			return fmt.Errorf("its %s is %.20q; expected %s, in a form such as *, 5, 1-5, 1,5 or */5", fieldNames[i], field, ranges[i])
		}
	}
	return nil
}

// sundayAsZero spells out the weekdays that end in 7 or sun, which the library does not take.
func sundayAsZero(field string) string {
	items := strings.Split(strings.ToLower(field), ",")
	for i, item := range items {
		days, stepText, stepped := strings.Cut(item, "/")
		low, high, isRange := strings.Cut(days, "-")
		first, err := strconv.Atoi(low)
		if err != nil {
			first = slices.Index(weekdays, low)
		}
		step := 1
		if stepped {
			step, _ = strconv.Atoi(stepText)
		}
		if toSunday := !isRange && first == 7 || high == "7" || high == "sun" && first > 0; !toSunday || first < 0 || first > 7 || step < 1 {
			continue
		}
		var each []string
		for day := first; day <= 7; day += min(step, 8) {
			each = append(each, strconv.Itoa(day%7))
		}
		items[i] = strings.Join(each, ",")
	}
	return strings.Join(items, ",")
}
