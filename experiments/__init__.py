"""The sweep runner, its cache, statistics and the three studies."""
