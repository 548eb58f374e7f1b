"""The CUDA back end: programs become C++, which NVRTC compiles and CuPy launches."""
