"""What the kernels ask of Numba. Nothing here knows of grammars."""
