"""The network's arithmetic, written in Python and compiled by numba. Start reading at loop.py.

Kernels allocate nothing and check no index: core/workspace.py gives them padded memory.
"""
