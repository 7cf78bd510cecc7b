"""Readers, encoding, the network, its training loop and model files."""
