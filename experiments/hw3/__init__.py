"""The hw3 assignment: its data, its settings and its study."""
