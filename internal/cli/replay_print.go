package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"bt_executor/internal/monitor/record"
	"bt_executor/internal/monitor/story"
	"bt_executor/internal/printable"
)

const (
	// leadUp is how many lines come before the moment of --at.
	leadUp = 20
	// recent is how long before that moment the end of another run still matters.
	recent = 5 * time.Minute
)

func (r *replay) print() error {
	out := bufio.NewWriter(r.out)
	warn := func(text string) {
		_ = out.Flush() // so that the warning stands where it belongs; the last Flush reports a failure
		r.warn(text)
	}
	var err error
	switch {
	case r.list:
		for _, run := range r.runs {
			describe(out, "", run)
		}
	case !r.moment.IsZero():
		err = r.printMoment(out, r.chosen[0], warn)
	default:
		for i := 0; i < len(r.chosen) && err == nil; i++ {
			if i > 0 {
				fmt.Fprintln(out)
			}
			err = r.printRun(out, r.chosen[i], warn)
		}
	}
	if err == nil && !r.list {
		r.recall(out)
	}
	return errors.Join(err, out.Flush())
}

func describe(out io.Writer, lead string, run *record.Run) {
	fmt.Fprintf(out, "%s%v\n", lead, run)
	if run.Stop.Text != "" {
		fmt.Fprintf(out, "  Last stop, at %s: %s\n", run.When(run.Stop.Time), printable.Line(run.Stop.Text))
	}
}

// recall keeps a restart from hiding a crash before it, or a stop in the minute that was asked about.
func (r *replay) recall(out io.Writer) {
	before := r.chosen[0].Before
	if before != nil && (before.Ending != record.ShutDown || r.moment.Sub(before.End).Abs() < recent) {
		describe(out, "\nBefore that: ", before)
	}
}

func (r *replay) printRun(out io.Writer, run *record.Run, warn func(string)) error {
	fmt.Fprintln(out, run)
	printer := &record.Printer{Out: out, All: r.all}
	if err := run.Read(printer.Print, warn); err != nil {
		return err
	}
	return printer.End()
}

// printMoment prints what led up to the moment, and then what status would have said.
func (r *replay) printMoment(out io.Writer, run *record.Run, warn func(string)) error {
	uptime, err := run.UptimeAt(r.moment)
	if err != nil {
		return err
	}
	var summary story.Summary
	var lines []*story.Entry
	printer, past := &record.Printer{Out: out, All: r.all}, false
	err = run.Read(func(e *story.Entry) error {
		if past = past || e.Uptime > uptime; past {
			return nil
		}
		if summary.Add(e); printer.Shows(e) {
			lines = append(lines[max(0, len(lines)-leadUp+1):], e)
		}
		return nil
	}, warn)
	fmt.Fprintln(out, run)
	for _, e := range lines {
		err = errors.Join(err, printer.Print(e))
	}
	fmt.Fprintf(out, "\nAt %s:\n", r.moment.Format(time.DateTime))
	if r.moment.After(run.End) && run.Ending != record.ShutDown && run.Ending != record.Crashed {
		fmt.Fprintf(out, "The recording ends before that, at %s. This is the last that it knows.\n", run.End.Format(time.DateTime))
	}
	status := summary.Status()
	status.Print(out, uptime-status.Stop.Uptime)
	return err
}
