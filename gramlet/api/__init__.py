"""The public Python API, a module per job. `gramlet` exports its names."""
