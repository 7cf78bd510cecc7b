"""Reading tables (ARFF, CSV) and images (CSV, IDX). docs/formats.md states the rules."""

from .images import read_images
from .tables import read_table, read_test_table

__all__ = ["read_images", "read_table", "read_test_table"]
