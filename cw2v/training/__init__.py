"""From batches of ids to trained weights."""
