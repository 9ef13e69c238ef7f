package params

import (
	"fmt"
	"strings"

	"bt_executor/internal/spelling"
)

// Unknown is nil for the name of a parameter, and otherwise says which one was probably meant.
func (s *Set) Unknown(name string) error {
	if _, known := s.find(name); known {
		return nil
	}
	return s.unknown(name)
}

// unknown says that there is no such parameter, and which one was probably meant.
func (s *Set) unknown(name string) error {
	return fmt.Errorf("there is no parameter %.200q%s", name, spelling.Suggest(s.meant(name)))
}

// misspelt reports whether a name that is no parameter's was surely meant to be one.
func (s *Set) misspelt(name string) bool {
	meant := s.meant(name)
	if family, _, _ := strings.Cut(meant, "."); strings.HasSuffix(meant, ".<key>") {
		meant = family
	}
	return meant != "" && spelling.Slipped(name, meant)
}

func (s *Set) meant(name string) string {
	head, key, dotted := strings.Cut(name, ".")
	if !dotted {
		key = "<key>"
	}
	var names, families []string
	for _, d := range s.decls {
		if d.Family {
			families = append(families, d.Name)
		} else {
			names = append(names, d.Name)
		}
	}
	meant := spelling.Closest(name, names)
	if family := spelling.Closest(head, families); meant == "" && family != "" {
		meant = fmt.Sprintf("%s.%.200s", family, key)
	}
	return meant
}
