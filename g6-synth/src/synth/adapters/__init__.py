"""Tasks as environments of other stacks. Each module needs its stack, and knows no service by name."""
