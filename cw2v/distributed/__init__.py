"""Training one model on several machines, over MPI. Nothing here is needed to follow one process."""
