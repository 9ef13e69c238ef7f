package bt

// PortGroup is ports that many node types have, and that the reference therefore describes once.
// A type may take only some of them, and may change their defaults, but nothing else.
type PortGroup struct {
	Title string // as in "Goal ports"
	Doc   string
	Ports []Port
}

// NewPortGroup marks the ports as the group's.
func NewPortGroup(title, doc string, ports ...Port) *PortGroup {
	g := &PortGroup{title, doc, ports}
	for i := range g.Ports {
		g.Ports[i].Group = g
	}
	return g
}

// Port returns a copy of the port of that name, which the group must have.
func (g *PortGroup) Port(name string) Port {
	for _, p := range g.Ports {
		if p.Name == name {
			return p
		}
	}
	panic(g.Title + " has no port " + name)
}
