"""Running every learner on every split: on threads, in processes or on a cluster, and from where it stopped."""
