package cli

import (
	"fmt"
	"io"
	"slices"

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
		Short:   "List the node types, show the ports of some, or write Groot2's palette; needs no ROS",
		Example: "  bt_executor nodes\n  bt_executor nodes CheckObstacle\n  bt_executor nodes --nodes dock.yaml --palette > palette.xml",
		RunE: func(cmd *cobra.Command, names []string) error {
			registry, err := a.offlineRegistry(nodeFiles)
			if err != nil {
				return err
			}
			specs, err := chooseSpecs(registry, names)
			if err != nil {
				return err
			}
			var page string
			switch {
			case palette:
				page = catalog.Palette(specs)
			case markdown:
				page = catalog.Markdown(withOriginals(registry, specs))
			case len(names) > 0:
				page = catalog.Text(withOriginals(registry, specs))
			default:
				page = catalog.List(specs) + "For a node's ports: bt_executor nodes NAME\n"
			}
			_, err = io.WriteString(cmd.OutOrStdout(), page)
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
	cmd.Flags().StringArrayVar(files, "nodes", nil, "a YAML or Python `FILE` of further leaves; may be repeated")
}

// offlineRegistry returns the node's own node types, which can be checked and described but not run.
func (a *app) offlineRegistry(nodeFiles []string) (*bt.Registry, error) {
	return executor.Registry(rosmsg.FromEnv(), nodeFiles, a.functions...)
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
		if !slices.Contains(specs, spec) {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

// withOriginals adds the types that the aliases among specs stand for, since only those are described.
func withOriginals(registry *bt.Registry, specs []*bt.Spec) []*bt.Spec {
	all := slices.Clone(specs)
	for _, spec := range specs {
		if original := registry.Lookup(spec.AliasOf); original != nil && !slices.Contains(all, original) {
			all = append(all, original)
		}
	}
	return all
}
