"""Reading and writing files: text in, tables and folders out."""
