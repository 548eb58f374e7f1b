"""Generated constants, one module to a family. `python -m tools.fit FAMILY` remakes one."""
