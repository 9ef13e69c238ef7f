package record

import "fmt"

// An item of a list takes the memory of a whole node or entry, however little the line says of it.
// Those that the recorder writes are long enough to stay within these bounds.
const (
	maxGrowth = 8         // bytes of items, for each byte of the line
	maxItems  = 512 << 20 // bytes of them in the longest line
	freeItems = 1 << 20   // bytes of them that any line may have

	itemSize = 160 // that of an entry, the largest
)

// smallItems gives the size of an item in the lists whose items can be short.
var smallItems = map[string]int{"attrs": 32, "reached": 16, "values": 64}

// checkLists refuses a line that would take much more memory than its length. It leaves bad JSON to the decoder.
func checkLists(line []byte) error {
	const deepest = 100 // an entry has less than ten levels
	var open []int      // for each bracket and brace, what an item in it takes
	var key []byte      // the text just before, if any
	limit := freeItems + maxGrowth*min(len(line), maxItems/maxGrowth)
	for i, room := 0, limit; i < len(line); i++ {
		switch line[i] {
		case '"':
			start := i + 1
			for i++; i < len(line) && line[i] != '"'; i++ {
				if line[i] == '\\' {
					i++
				}
			}
			key = line[start:min(i, len(line))]
			continue
		case '{':
			open = append(open, 0)
		case '[':
			size := itemSize
			if small := smallItems[string(key)]; small > 0 {
				size = small
			} else if len(open) > 0 && open[len(open)-1] > 0 { // a pair, which is part of its item
				size = 0
			}
			open = append(open, size)
		case ']', '}':
			open = open[:max(0, len(open)-1)]
			continue
		case ',':
		default:
			continue
		}
		if key = nil; len(open) > deepest {
			return fmt.Errorf("it nests more than %d levels deep, which is the limit", deepest)
		}
		if len(open) > 0 {
			if room -= open[len(open)-1]; room < 0 {
				return fmt.Errorf("its lists would take more than %d MiB of memory, which is the limit for a line of its length", limit>>20)
			}
		}
	}
	return nil
}
