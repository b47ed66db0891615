"""Cython marshalling between NumPy arrays and the C++ kernels, one module for each topic."""
