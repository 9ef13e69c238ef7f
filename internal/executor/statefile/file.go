package statefile

// File is where the state is kept. One goroutine at a time calls it.
type File interface {
	// Name is for messages.
	Name() string
	// Read returns nil if there is no file.
	Read() ([]byte, error)
	// Write replaces the file whole, and returns once that would survive a power cut. nil removes it.
	Write(data []byte) error
	// SetAside renames the file, and returns its new name.
	SetAside() (string, error)
}

// InMemory is a File for simulations. The zero value has no file.
type InMemory struct{ Data, Aside []byte }

// Name implements File.
func (*InMemory) Name() string { return "the state file" }

// Read implements File.
func (f *InMemory) Read() ([]byte, error) { return f.Data, nil }

// Write implements File.
func (f *InMemory) Write(data []byte) error {
	f.Data = data
	return nil
}

// SetAside implements File.
func (f *InMemory) SetAside() (string, error) {
	f.Data, f.Aside = nil, f.Data
	return "a copy", nil
}
