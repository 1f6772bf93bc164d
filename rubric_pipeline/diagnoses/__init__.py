"""Tables of findings about dimensions, anchors and graders."""
