"""Neural networks from scratch, from a table or a set of images to a report and a model."""
