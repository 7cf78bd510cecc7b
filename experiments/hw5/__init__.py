"""The hw5 assignment: its data, its settings and its study."""
