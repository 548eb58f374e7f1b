"""The CPU back end: programs become explicit vector LLVM IR, run on a pool of threads."""
