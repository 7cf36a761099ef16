"""What every kernel stands on: the numba decorators, intrinsics, a team of threads and a cache."""
