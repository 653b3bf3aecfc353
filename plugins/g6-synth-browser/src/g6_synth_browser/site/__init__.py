"""A web site described as data, and the server for it. Nothing here imports the rest of G6."""
