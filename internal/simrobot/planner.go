package simrobot

import (
	"container/heap"
	"math"
)

const (
	cellSize = 0.05
	// inflation is how far from the robot's edge a wall still makes a cell dearer, as in Nav2's costmap.
	inflation = 0.45
)

// plan returns the poses that lead from a robot to its goal, or nil if there is no way.
// With no walls to map, the way is straight, whatever stands in it.
func (f *Floor) plan(from, to Pose) []Pose {
	if len(f.Walls) == 0 {
		return []Pose{from, to}
	}
	if b := f.Bounds(); to.X < b.Left || to.X > b.Right || to.Y < b.Bottom || to.Y > b.Top || f.Clearance(to) < f.Radius {
		return nil
	}
	// Dijkstra's search, from the goal. The walls fence it in.
	start, goal := cellOf(from), cellOf(to)
	next := map[cell]cell{}
	for open := (&frontier{{goal, goal, 0}}); open.Len() > 0; {
		s := heap.Pop(open).(step)
		if _, done := next[s.cell]; done {
			continue
		}
		if next[s.cell] = s.next; s.cell == start {
			path := []Pose{from}
			for c := next[start]; c != goal; c = next[c] {
				path = append(path, c.centre())
			}
			return append(path, to)
		}
		room := f.Clearance(s.centre()) - f.Radius
		if room < -cellSize { // a robot that touches something may still be a cell's width inside
			continue
		}
		dearness := 1 + 20*math.Pow(max(0, 1-room/inflation), 3)
		for _, d := range []cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
			c := cell{s.x + d.x, s.y + d.y}
			if _, done := next[c]; !done && (room > 0 || c == start || s.cell == goal) {
				heap.Push(open, step{c, s.cell, s.cost + dearness*math.Hypot(float64(d.x), float64(d.y))})
			}
		}
	}
	return nil
}

type cell struct{ x, y int }

func cellOf(p Pose) cell {
	return cell{int(math.Round(p.X / cellSize)), int(math.Round(p.Y / cellSize))}
}

func (c cell) centre() Pose { return Pose{X: float64(c.x) * cellSize, Y: float64(c.y) * cellSize} }

// step is a way to the goal from a cell.
type step struct {
	cell
	next cell
	cost float64
}

// frontier is a heap of steps, the cheapest first.
type frontier []step

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].cost < f[j].cost }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(s any)        { *f = append(*f, s.(step)) }

func (f *frontier) Pop() (s any) {
	*f, s = (*f)[:len(*f)-1], (*f)[len(*f)-1]
	return s
}
