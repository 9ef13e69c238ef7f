package battery

import "time"

const (
	// contactGrace outlasts a charger's contacts bouncing.
	contactGrace = 10 * time.Second
	// stallGrace is how long a battery may go without gaining, and still count as charging.
	stallGrace = 30 * time.Minute
	// steadyGains is how many gains show that a battery is charging although its driver says otherwise.
	steadyGains = 3
	// leap is a gain that no charger gives between two messages: a new battery, or the end of a glitch.
	leap = 0.25
	// halfFull is the charge under which a robot that is found on its charger is taken to have gone there for need.
	halfFull = 0.5
)

// Recharge follows a battery from the moment that it needs charging. The zero value is ready.
type Recharge struct {
	begun, needed bool
	peak          float32
	gains         int
	gainedAt      time.Time
	lastsUntil    time.Time // unless there is a further sign of charging
}

// Lasts takes the next message, and reports whether the battery needed charging, gets it, and is still under enough.
func (r *Recharge) Lasts(now time.Time, s State, low bool, charge, enough float32) bool {
	if r.needed = r.needed || low; !r.begun {
		r.begun, r.peak, r.gainedAt = true, charge, now
		r.needed = r.needed || s.status == StatusCharging && charge < halfFull
	}
	gain := charge - r.peak
	if gain > 0 {
		r.gainedAt = now
		r.gains++
	}
	switch {
	case charge >= enough, s.status == StatusFull, s.status != StatusCharging && gain > leap:
		r.lastsUntil = now
	case s.status == StatusCharging:
		r.lastsUntil, r.gains = now.Add(contactGrace), 0
	case gain > 0 && (s.status == statusUnknown || r.gains >= steadyGains):
		r.lastsUntil = now.Add(stallGrace)
	}
	lasts := r.needed && now.Before(r.lastsUntil) && now.Sub(r.gainedAt) < stallGrace
	if r.peak = max(r.peak, charge); !lasts {
		r.needed, r.peak, r.lastsUntil, r.gainedAt = low, charge, now, now
	}
	if !r.needed {
		r.gains = 0
	}
	return lasts
}
