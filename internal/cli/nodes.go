package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"bt_executor/internal/bt"
	"bt_executor/internal/bt/catalog"
	"bt_executor/internal/executor"
	"bt_executor/internal/ros/rosmsg"
	"bt_executor/internal/spelling"
)

func (a *app) nodesCommand() *cobra.Command {
	var nodeFiles []string
	var palette, markdown bool
	cmd := &cobra.Command{
		Use:     "nodes [NAME...]",
		Short:   "List the node types with their ports, or write Groot2's palette; needs no ROS",
		Example: "  bt_executor nodes\n  bt_executor nodes CheckObstacle\n  bt_executor nodes --nodes dock.yaml --palette > palette.xml",
		RunE: func(cmd *cobra.Command, names []string) error {
			registry, err := offlineRegistry(nodeFiles)
			if err != nil {
				return err
			}
			specs, err := chooseSpecs(registry, names)
			if err != nil {
				return err
			}
			render := catalog.Text
			if palette {
				render = catalog.Palette
			} else if markdown {
				render = catalog.Markdown
			}
			_, err = io.WriteString(cmd.OutOrStdout(), render(specs))
			return err
		},
	}
	nodesFlag(cmd, &nodeFiles)
	cmd.Flags().BoolVar(&palette, "palette", false, "print the XML that Groot2 reads with Import Models")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print a reference page")
	cmd.MarkFlagsMutuallyExclusive("palette", "markdown")
	return cmd
}

func nodesFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "nodes", nil, "a YAML `FILE` that describes further leaves; may be repeated")
}

// offlineRegistry returns the node's own node types, which can be checked and described but not run.
func offlineRegistry(nodeFiles []string) (*bt.Registry, error) {
	return executor.Registry(rosmsg.FromEnv(), nodeFiles)
}

// chooseSpecs returns the named types, or all if there are no names.
func chooseSpecs(registry *bt.Registry, names []string) (specs []*bt.Spec, err error) {
	if len(names) == 0 {
		return registry.Specs(), nil
	}
	var known []string
	for _, spec := range registry.Specs() {
		known = append(known, spec.Name)
	}
	for _, name := range names {
		spec := registry.Lookup(name)
		if spec == nil {
			return nil, fmt.Errorf("unknown node %q%s", name, spelling.DidYouMean(name, known))
		}
		specs = append(specs, spec)
	}
	return specs, nil
}
