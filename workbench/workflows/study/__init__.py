"""Many data sets × many learners."""
