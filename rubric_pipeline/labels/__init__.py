"""From rows to the labels that count, and the reason for each that does not."""
