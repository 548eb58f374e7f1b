"""Turns a trace with loops, or with indices that are values, into one program of primitives.

The program does the work of one element, or of one core slice, in the order of the user's code.
"""
