"""Reading and writing the .lt grammars of py-cfg."""
