"""Benchmarks that run cw2v beside its peers. Run each as `python -m bench.NAME`."""
