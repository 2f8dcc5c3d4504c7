"""What the compiler hands to the runtime. Plain Python and NumPy: nothing here loads Numba."""
