package simrobot

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"bt_executor/internal/ros"
	"bt_executor/internal/ros/rosmsg"
)

// command is one thing that a person can type. Each takes one argument.
type command struct {
	name, argument, about string
	run                   func(r *Robot, argument string) error
}

var commands = []command{
	{"obstacle", "METRES|off", "put an obstacle that far ahead, or clear the way", orOff(number((*Robot).SetObstacle))},
	{"person", "METRES|off", "have someone step in that far ahead and stay, or leave", orOff(number((*Robot).SetPerson))},
	{"passerby", "METRES", "have someone step in that far ahead, and leave after 3 s", number((*Robot).PassBy)},
	{"battery", "CHARGE", "set the charge, from 0 to 1", number((*Robot).SetBattery)},
	{"emergency", "on|off", "press or release the emergency stop", toggle((*Robot).SetEmergency)},
	{"active", "on|off", "off aborts the goals and rejects new ones", toggle((*Robot).SetActive)},
	{"scan", "on|off", "off silences the scanner", toggle(func(r *Robot, on bool) { r.opts.Faults.SilentScan = !on })},
	{"refuse_cancels", "on|off", "refuse every cancel", toggle(func(r *Robot, on bool) { r.opts.Faults.RefuseCancels = on })},
	{"accept_delay", "SECONDS|off", "answer goals late", seconds(func(f *Faults) *time.Duration { return &f.AcceptDelay })},
	{"stop_delay", "SECONDS|off", "end cancelled navigations late", seconds(func(f *Faults) *time.Duration { return &f.StopDelay })},
	{"leak", "SECONDS|off", "a navigation cancelled this early leaves follow_path driving", seconds(func(f *Faults) *time.Duration { return &f.LeakWithin })},
}

// Help lists what Command takes, one command a line.
func Help() string {
	var lines []string
	for _, c := range commands {
		lines = append(lines, fmt.Sprintf("%-26s%s", c.name+" "+c.argument, c.about))
	}
	return strings.Join(lines, "\n")
}

// Command does what a line of text says, such as "obstacle 0.3". A blank line does
// nothing, and "help" logs Help.
func (r *Robot) Command(line string) error {
	words := strings.Fields(strings.ToLower(line))
	if len(words) == 0 {
		return nil
	}
	if words[0] == "help" {
		for line := range strings.SplitSeq(Help(), "\n") {
			r.node.Log.Info(line)
		}
		return nil
	}
	for _, c := range commands {
		if c.name != words[0] {
			continue
		}
		if len(words) != 2 {
			return fmt.Errorf("%s takes one value: %s %s", c.name, c.name, c.argument)
		}
		if err := c.run(r, words[1]); err != nil {
			return fmt.Errorf("%s %s: %w", c.name, c.argument, err)
		}
		return nil
	}
	return fmt.Errorf("there is no command %.40q; help lists them", words[0])
}

// orOff takes "off" for 0.
func orOff(run func(*Robot, string) error) func(*Robot, string) error {
	return func(r *Robot, argument string) error {
		if argument == "off" {
			argument = "0"
		}
		return run(r, argument)
	}
}

func number(set func(*Robot, float64) error) func(*Robot, string) error {
	return func(r *Robot, argument string) error {
		v, err := strconv.ParseFloat(argument, 64)
		if err != nil {
			return fmt.Errorf("%.40q is not a number such as 0.3", argument)
		}
		return set(r, v)
	}
}

func seconds(field func(*Faults) *time.Duration) func(*Robot, string) error {
	return orOff(number(func(r *Robot, v float64) error {
		if v < 0 || v > time.Hour.Seconds() || !finite(v) {
			return fmt.Errorf("the time is from 0 to 3600 seconds, not %v", v)
		}
		*field(&r.opts.Faults) = time.Duration(v * float64(time.Second))
		return nil
	}))
}

func toggle(set func(*Robot, bool)) func(*Robot, string) error {
	return func(r *Robot, argument string) error {
		on, err := strconv.ParseBool(argument)
		if err != nil && argument != "on" && argument != "off" {
			return fmt.Errorf("%.40q is neither on nor off", argument)
		}
		set(r, on || argument == "on")
		return nil
	}
}

// obeyStop stands the wheels still on a zero velocity, until the next command. Only its own controllers can drive the robot.
func (r *Robot) obeyStop(twist rosmsg.Message) error {
	if twist.Float("linear.x") == 0 && twist.Float("angular.z") == 0 {
		r.world.velocity = velocity{}
	}
	return nil
}

// listen takes the same commands from topics, and a stop from cmd_vel.
func (r *Robot) listen() error {
	for _, topic := range []struct {
		name, typeName string
		obey           func(rosmsg.Message) error
	}{
		{"cmd_vel", "geometry_msgs/msg/Twist", r.obeyStop},
		{"~/obstacle", "std_msgs/msg/Float64", func(m rosmsg.Message) error { return r.SetObstacle(m.Float("data")) }},
		{"~/battery", "std_msgs/msg/Float64", func(m rosmsg.Message) error { return r.SetBattery(m.Float("data")) }},
		{"~/emergency", "std_msgs/msg/Bool", func(m rosmsg.Message) error { r.SetEmergency(m.Bool("data")); return nil }},
		{"~/command", "std_msgs/msg/String", func(m rosmsg.Message) error { return r.Command(m.Text("data")) }},
	} {
		subscription, err := r.node.Subscribe(topic.name, topic.typeName, ros.Reliable, func(m rosmsg.Message) { r.warn(topic.obey(m)) })
		if err != nil {
			return err
		}
		r.owned = append(r.owned, subscription)
	}
	return nil
}
