"""A second solver for each PostgreSQL generator, written from generated descriptions and data alone.

None was written with sight of an oracle or a verifier, so a task that its solver fails has a description
and a verifier that disagree. When a description changes, teach the solver the new sentence from the
description, never from the generator's code.
"""
