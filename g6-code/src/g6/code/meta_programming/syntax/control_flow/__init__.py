"""The one control-flow graph, for what crosses a selection and for what reaches a use."""
