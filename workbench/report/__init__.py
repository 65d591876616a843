"""One offline HTML page from text, tables and plots. It computes nothing."""
