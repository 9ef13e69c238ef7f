package cli

import (
	"encoding/json"
	"io"
	"strings"

	"bt_executor/internal/printable"
)

// printJSON is every command's --json.
func printJSON(w io.Writer, value any) error {
	var document strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, printable.JSON(document.String()))
	return err
}
