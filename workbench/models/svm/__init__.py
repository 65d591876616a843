"""Classifiers with a margin: the linear programme and the SVM."""
