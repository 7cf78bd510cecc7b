"""The network's arithmetic, written in Python and compiled by numba. Start reading at sgd.py.

Only layout.py and loader.py are imported by a normal process. The other modules are imported by
compiler.py, in a process of its own, once for each precision.
"""
