from support.stacks import benchmark, dying_server  # noqa: F401
