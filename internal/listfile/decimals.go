package listfile

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bt_executor/internal/literal"
)

var (
	decimal = regexp.MustCompile(`^[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?$`)
	// unclear is a decimal number whose mark may as well stand between thousands.
	unclear = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:[.,' \x{A0}\x{202F}]\d{3})+(?:[.,]\d+)?$`)
)

// decimalMarks says which marks a file has in the numbers that can be read in only one way.
type decimalMarks struct {
	comma, point bool
	semicolons   bool
	texts        map[string]bool // the columns that hold no numbers
}

// sortedCells yields the cells of a row that may be numbers.
func sortedCells(row literal.Record) iter.Seq2[string, literal.Bare] {
	return func(yield func(string, literal.Bare) bool) {
		for _, name := range slices.Sorted(maps.Keys(row)) {
			if cell, ok := row[name].(literal.Bare); ok && !yield(name, cell) {
				return
			}
		}
	}
}

// numbersOf returns the three numbers of a pose, and any other cell whole.
func numbersOf(cell string) []string {
	if _, err := literal.ParsePose(strings.ReplaceAll(cell, ",", ".")); err == nil {
		return literal.Split(cell, ';')
	}
	return []string{cell}
}

// wordyColumns returns those in which most cells start with a letter, as names do.
func wordyColumns(items []any) map[string]bool {
	words, wordy := map[string]int{}, map[string]bool{}
	for _, item := range items {
		row, _ := item.(literal.Record)
		for name, cell := range sortedCells(row) {
			if first, _ := utf8.DecodeRuneInString(string(cell)); unicode.IsLetter(first) {
				words[name]++
				wordy[name] = 2*words[name] > len(items)
			}
		}
	}
	return wordy
}

func decimalMarksOf(items []any, texts map[string]bool, semicolons bool) decimalMarks {
	marks := decimalMarks{semicolons: semicolons, texts: texts}
	for _, item := range items {
		row, _ := item.(literal.Record)
		for name, cell := range sortedCells(row) {
			for _, number := range numbersOf(string(cell)) {
				if m := decimal.FindStringSubmatch(number); m != nil && !texts[name] && (name == "yaw" || !unclear.MatchString(number)) {
					marks.comma, marks.point = marks.comma || m[1] == ",", marks.point || m[1] == "."
				}
			}
		}
	}
	return marks
}

// mend writes the decimal commas of a cell as points. The file's other numbers must show what 1,234 is.
func (marks decimalMarks) mend(column, cell string) (string, error) {
	if marks.texts[column] {
		return cell, nil
	}
	commaExpected := marks.comma || marks.semicolons && column != poseColumn && !slices.Contains(poseParts, column)
	numbers, mended := numbersOf(cell), false
	for i, number := range numbers {
		comma := strings.Contains(number, ",")
		switch {
		case column != "yaw" && unclear.MatchString(number) && (comma && (marks.point || !marks.comma) || !comma && commaExpected && !marks.point):
			whole, fraction, _ := strings.Cut(strings.Replace(number, ",", ".", 1), ".")
			return "", fmt.Errorf("%s can be read in two ways; write %s%s, or %[1]s0 if it has decimals", number, whole, fraction)
		case decimal.MatchString(number):
			numbers[i], mended = strings.Replace(number, ",", ".", 1), mended || comma
		case grouped.MatchString(number) && strings.ContainsAny(number, ".,") && !isAddress(number):
			return "", fmt.Errorf("write %.40s with nothing between its thousands", number)
		}
	}
	if mended {
		return strings.Join(numbers, ";"), nil
	}
	return cell, nil
}

// isAddress tells 192.168.100.101 from a number.
func isAddress(text string) bool { return strings.Count(text, ".") == 3 }
