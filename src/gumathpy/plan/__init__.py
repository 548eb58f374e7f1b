"""Shapes and strides to loop layouts. Shared by all devices, and free of any."""
