package rosout

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"bt_executor/internal/printable"
)

// maxText is where a message is cut, in bytes.
const maxText = 16 << 10

func formatLine(level slog.Level, at time.Time, name, text string) string {
	label, _ := severity(level)
	return fmt.Sprintf("[%s] [%010d.%09d] [%s]: %s\n", label, at.Unix(), at.Nanosecond(), name, text)
}

// severity is a level's name, and its number in rcl_interfaces/Log.
func severity(level slog.Level) (string, uint8) {
	switch {
	case level >= LevelFatal:
		return "FATAL", 50
	case level >= slog.LevelError:
		return "ERROR", 40
	case level >= slog.LevelWarn:
		return "WARN", 30
	case level >= slog.LevelInfo:
		return "INFO", 20
	}
	return "DEBUG", 10
}

// shorten makes a message one harmless line of bounded length.
func shorten(text string) string {
	if len(text) <= maxText {
		return printable.Line(text)
	}
	end := maxText
	for end > maxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s... (%d more bytes)", printable.Line(text[:end]), len(text)-end)
}

func formatAttr(group string, a slog.Attr) string {
	if a.Equal(slog.Attr{}) {
		return ""
	}
	value := a.Value.Resolve()
	if value.Kind() == slog.KindGroup {
		var text string
		for _, member := range value.Group() {
			text += formatAttr(within(group, a.Key), member)
		}
		return text
	}
	text := value.String()
	if text == "" || strings.ContainsAny(text, ` "=`) {
		text = strconv.Quote(text)
	}
	return " " + group + a.Key + "=" + text
}

func within(group, name string) string {
	if name == "" {
		return group
	}
	return group + name + "."
}
