"""From a syntax tree to plain rules, a pass to a module. `compiler.py` lists them in order."""
