package corridor

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"bt_executor/internal/literal"
	"bt_executor/internal/ros/rosmsg"
)

// Scan is a sensor_msgs/LaserScan.
type Scan struct {
	Frame string

	first, step float64
	least, most float32
	ranges      []float32
}

// Decode reads a serialized scan, into the memory of the last one.
func (s *Scan) Decode(data []byte) error {
	r := rosmsg.NewReader(data)
	if _, frame := r.Header(); string(frame) != s.Frame {
		s.Frame = string(frame)
	}
	s.first, _, s.step = float64(r.Float32()), r.Float32(), float64(r.Float32())
	_, _, s.least, s.most = r.Float32(), r.Float32(), r.Float32(), r.Float32()
	s.ranges = r.Float32s(s.ranges[:0])
	if r.Err() == nil && !(math.Abs(s.first)+math.Abs(s.step) <= math.MaxFloat32) {
		return errors.New("its angles are not finite")
	}
	return r.Err()
}

// Mask is sectors of a scan to leave out.
type Mask []sector

// sector runs anticlockwise, in the scan's own angles.
type sector struct{ from, width float64 }

// ParseMask reads sectors as from;to, with | between them.
func ParseMask(text string) (mask Mask, err error) {
	for part := range strings.SplitSeq(text, "|") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		first, second, _ := strings.Cut(part, ";")
		start, fromErr := literal.ParseNumber(first)
		end, toErr := literal.ParseNumber(second)
		from, to := start.Float(), end.Float()
		if fromErr != nil || toErr != nil || !(max(math.Abs(from), math.Abs(to)) <= 2*math.Pi+0.02) {
			return nil, fmt.Errorf("%.60q is not a sector: write from;to in radians, such as 2.9;-2.9, with | between sectors", part)
		}
		if to-from >= wholeCircle {
			return nil, fmt.Errorf("%.60q would mask the whole scan", part)
		}
		mask = append(mask, sector{from, anticlockwise(to - from)})
	}
	return mask, nil
}

func (m Mask) covers(angle float64) bool {
	for _, s := range m {
		if anticlockwise(angle-s.from+rounding) <= s.width+2*rounding {
			return true
		}
	}
	return false
}

const (
	// wholeCircle is 2π as people round it.
	wholeCircle = 6.28
	// rounding is the error in an angle that is made of a message's float32s.
	rounding = 1e-5
)

// anticlockwise brings an angle into 0..2π.
func anticlockwise(angle float64) float64 { return angle - 2*math.Pi*math.Floor(angle/(2*math.Pi)) }
