"""Many runs: tuning, resampling and cross-validation, on any Executor."""
