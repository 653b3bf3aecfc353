"""MCPMark's filesystem service: its generators, its self-check, its server and its gold trajectories."""
