// Package tf keeps the transforms that /tf and /tf_static carry, and looks them up by tf2's rules.
// It may import ros and rosmsg.
package tf

import (
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// Transform takes points from one frame into another: it rotates them, and then moves them.
type Transform struct {
	Translation r3.Vec
	Rotation    quat.Number // of length 1
}

// Identity changes nothing.
var Identity = Transform{Rotation: quat.Number{Real: 1}}

// Planar is the transform from a frame that stands at x, y and is turned by yaw.
func Planar(x, y, yaw float64) Transform {
	sin, cos := math.Sincos(yaw / 2)
	return Transform{r3.Vec{X: x, Y: y}, quat.Number{Real: cos, Kmag: sin}}
}

// Rotate turns a direction.
func (t Transform) Rotate(v r3.Vec) r3.Vec { return r3.Rotation(t.Rotation).Rotate(v) }

// Apply transforms a point.
func (t Transform) Apply(p r3.Vec) r3.Vec { return r3.Add(t.Rotate(p), t.Translation) }

// After returns the transform that applies first and then t.
func (t Transform) After(first Transform) Transform {
	return Transform{t.Apply(first.Translation), quat.Mul(t.Rotation, first.Rotation)}
}

// Inverse returns the transform that undoes t.
func (t Transform) Inverse() Transform {
	back := Transform{Rotation: quat.Conj(t.Rotation)}
	back.Translation = back.Rotate(r3.Scale(-1, t.Translation))
	return back
}

// toward goes a share of the way from t to u: along a line, and by the shorter turn.
func (t Transform) toward(u Transform, share float64) Transform {
	turn := quat.Mul(quat.Conj(t.Rotation), u.Rotation)
	if turn.Real < 0 {
		turn = quat.Scale(-1, turn)
	}
	between := Transform{r3.Add(t.Translation, r3.Scale(share, r3.Sub(u.Translation, t.Translation))), t.Rotation}
	if axis := (r3.Vec{X: turn.Imag, Y: turn.Jmag, Z: turn.Kmag}); r3.Norm(axis) > 0 {
		angle := 2 * math.Atan2(r3.Norm(axis), turn.Real)
		between.Rotation = quat.Mul(t.Rotation, quat.Number(r3.NewRotation(share*angle, axis)))
	}
	return between
}
