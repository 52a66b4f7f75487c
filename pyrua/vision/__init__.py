"""Camera geometry and perception, in NumPy and OpenCV."""
