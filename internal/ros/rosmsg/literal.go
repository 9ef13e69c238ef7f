package rosmsg

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"bt_executor/internal/literal"
	"bt_executor/internal/spelling"
)

// Parse reads a literal as package literal does, and returns it as Decode would.
//
//	string    the text as it is
//	constant  its name, if the message that has the field declares it
//	array     a list, and empty text for no elements
//	message   a record, as for the ros2 command; the fields that it leaves out take defaults
//	Duration  a duration or a record; Time likewise
//	Pose      a pose or a record; PoseStamped likewise
//	Path      a list of poses or a record; PoseArray and Goals likewise
func (f *Field) Parse(text string) (any, error) { return f.parse(text, nil) }

// parse reads a literal, or with an allowance, a part of one.
func (f *Field) parse(text string, room *allowance) (any, error) {
	if f.Shape == Single && f.Kind.IsText() {
		if v, ok := f.owner.Constant(text); ok {
			if s, isText := v.(string); isText {
				text = s
			}
		}
		return f.scalar(text)
	}
	if len(text) > maxText {
		return nil, fmt.Errorf("a literal of %d bytes is over the limit of %d", len(text), maxText)
	}
	if text = strings.TrimSpace(text); room == nil && f.Kind == KindMessage {
		room = &allowance{maxWeight}
	}
	switch {
	case f.Shape != Single:
		return f.parseArray(text, room)
	case f.Kind == KindMessage:
		return f.Type.parse(text, room)
	}
	if v, ok := f.owner.Constant(text); ok {
		return f.scalar(v)
	}
	v, err := f.parseScalar(text)
	if err != nil {
		var names []string
		for _, c := range f.Constants() {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("%w%s", err, spelling.DidYouMean(text, names))
	}
	return v, nil
}

// parseScalar reads a bool or a number.
func (f *Field) parseScalar(text string) (any, error) {
	if f.Kind == KindBool {
		if b, ok := literal.ParseBool(text); ok {
			return b, nil
		}
		return nil, mismatch("true or false", text)
	}
	n, err := literal.ParseNumber(text)
	signed, isSigned := n.Int()
	unsigned, isUnsigned := n.Uint()
	switch {
	case errors.Is(err, literal.ErrNotNumber):
		return nil, mismatch("a number", text)
	case err != nil:
	case f.Kind == KindFloat32 || f.Kind == KindFloat64 || n.Float() != math.Trunc(n.Float()):
		return f.scalar(n.Float())
	case isSigned:
		return f.scalar(signed)
	case isUnsigned:
		return f.scalar(unsigned)
	}
	return nil, fmt.Errorf("%s is out of range for %s", quote(text), f.Kind)
}

func (f *Field) parseArray(text string, room *allowance) (any, error) {
	parseList := literal.ParseFlatList
	if f.Type.IsPose() {
		parseList = literal.ParsePoseList
		_, text = cutListHeader(text) // of Kilted's Goals, whose poses have their own
	} else if !f.Kind.IsText() {
		parseList = literal.ParseList
	}
	items, err := parseList(text)
	if err != nil {
		return nil, err
	}
	if f.Type.IsPose() && len(items) > maxPoses {
		return nil, fmt.Errorf("the list has more than %d poses, which is the limit", maxPoses)
	}
	if f.Type.IsPose() && len(items) == 1 && literal.IsRecord(text) { // which may be a Path
		whole, err := literal.Parse(text)
		if err != nil {
			return nil, err
		}
		return f.convertArray(whole, room)
	}
	v, err := f.convertArray(items, room)
	if err != nil && f.Kind != KindMessage && strings.Contains(text, ",") && len(items) == 1 {
		return nil, fmt.Errorf("%w; write an array as [a, b] or a;b", err)
	}
	return v, err
}

func (t *Type) parse(text string, room *allowance) (any, error) {
	if t.IsPose() && isPoseText(text) {
		pose, err := ParsePose(text)
		if err != nil {
			return nil, err
		}
		return t.convert(pose, room)
	}
	if t.PoseList() != nil && text != "" && !strings.HasPrefix(text, "{") && (isPoseText(text) || literal.IsList(text)) {
		return t.parsePoseList(text, room)
	}
	if _, notNumber := literal.ParseNumber(text); t.isTime() && (notNumber == nil || !strings.ContainsAny(text, ":{")) {
		d, err := literal.ParseDuration(text)
		if err != nil {
			return nil, err
		}
		if span := Span(d); span.Duration("") == d {
			return span, nil
		}
		return nil, fmt.Errorf("%.40q is out of range for %s", text, t.Name)
	}
	v, err := literal.Parse(text)
	if err != nil {
		return nil, err
	}
	if _, ok := v.(literal.Record); !ok && !t.IsPose() {
		example := "{}"
		if len(t.Fields) > 0 {
			example = "{" + t.Fields[0].Name + ": ...}"
		}
		return nil, mismatch(fmt.Sprintf("a %s, written like %s", t.Name, example), text)
	}
	return t.convert(v, room)
}
