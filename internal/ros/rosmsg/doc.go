// Package rosmsg treats ROS 2 types as data: it reads .msg, .srv and .action
// definitions at run time and moves their values between CDR bytes, Go values
// and the literals that people type.
//
// Types never change once a Registry has returned them, so goroutines may share
// them. Of this project it imports only literal, spelling and the embedded definitions in msgs.
package rosmsg
