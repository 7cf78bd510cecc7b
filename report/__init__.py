"""Figures, templates and PDF engines. This package reads results and never trains."""
