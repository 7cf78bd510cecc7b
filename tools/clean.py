"""Remove the reports that Make built here, leaving any file that has been edited since."""

from pathlib import Path

from nnet.report.outputs import OutputFolder

for name in "hw3", "hw5":
    OutputFolder(Path(), name).publish({})
