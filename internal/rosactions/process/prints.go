package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"bt_executor/internal/printable"
)

// A child gets so many lines in each window, so that it cannot crowd the executor's own out of the log.
const (
	printBurst  = 200
	printWindow = 5 * time.Second
)

// relay logs what a child prints. Where there is no log of real time, all of it goes to the standard error.
func (s *Set) relay(file string, prints io.Reader) {
	name, count := filepath.Base(file)+": ", 0
	var windowEnd time.Time
	endWindow := func() {
		if count > printBurst {
			s.log.Warn(fmt.Sprintf("%sleft out %d lines, since it prints too fast", name, count-printBurst))
		}
		count, windowEnd = 0, time.Now().Add(printWindow)
	}
	defer endWindow()
	for lines := bufio.NewReader(prints); ; {
		line, _, err := lines.ReadLine() // which cuts a long one into pieces
		if err != nil {
			return
		}
		if s.loop == nil || s.virtual() {
			fmt.Fprintln(os.Stderr, printable.Line(name+string(line)))
			continue
		}
		if time.Now().After(windowEnd) {
			endWindow()
		}
		if count++; count <= printBurst {
			s.log.Info(name + string(line))
		}
	}
}
