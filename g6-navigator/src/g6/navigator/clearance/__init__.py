"""What every call in a plan must pass: permission, authority, effect, arguments and preconditions."""
