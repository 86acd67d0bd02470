"""The event loop for many replicas and classes. Only `loop` and the modules that it calls import numba."""
