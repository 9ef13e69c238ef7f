package params

import (
	"fmt"
	"strings"

	"bt_executor/internal/spelling"
)

// unknown says that there is no such parameter, and which one was probably meant.
func (s *Set) unknown(name string) error {
	return fmt.Errorf("there is no parameter %.200q%s", name, spelling.Suggest(s.meant(name)))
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
