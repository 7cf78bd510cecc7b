"""The command line: argument parsing and all printing."""
