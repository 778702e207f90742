"""Read a sample from a file as people save it, or say which line is at fault and why."""

from replicate.applied.commands.datafile.sample import Group, Sample, read_sample

__all__ = ["Group", "Sample", "read_sample"]
