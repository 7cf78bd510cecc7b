"""Vectors and matrix products, on memory that is padded to whole cache lines."""
