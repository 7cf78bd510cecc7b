from .toolchain.loader import load_kernel

__all__ = ["load_kernel"]
