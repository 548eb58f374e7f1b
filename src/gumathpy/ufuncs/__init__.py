"""`Ufunc`: takes operands in, plans a call once, runs it on a device, and hands results back."""
