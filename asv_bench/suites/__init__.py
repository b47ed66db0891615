"""The benchmarks that asv tracks, built from the workloads that compare.py also runs."""
