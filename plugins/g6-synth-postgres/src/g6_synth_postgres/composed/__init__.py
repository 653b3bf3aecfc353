"""Tasks composed from the same worlds and steps as g6-synth's `composed` generator uses."""
