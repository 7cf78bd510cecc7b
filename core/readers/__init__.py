"""Reading tables (files, frames, arrays) and images. docs/formats.md states the rules."""

from .images import read_images
from .matching import read_test_table
from .options import Reading
from .tables import read_inputs, read_table

__all__ = ["Reading", "read_images", "read_inputs", "read_table", "read_test_table"]
