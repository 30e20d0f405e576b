"""The operations that the command and the Python API share: they wire I/O to the maths."""
