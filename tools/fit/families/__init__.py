"""What to fit, one module to a family. Each has a function `definitions`."""
