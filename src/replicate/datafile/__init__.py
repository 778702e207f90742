"""Read one column of a text file as people save it, or say which line is at fault and why."""

from replicate.datafile.column import Column, read_column

__all__ = ["Column", "read_column"]
