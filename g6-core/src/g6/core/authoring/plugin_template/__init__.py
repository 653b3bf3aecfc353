"""What `g6 plugin new --kind block` starts from."""
