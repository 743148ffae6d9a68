"""report.html: one file that opens from disk, with the answer, its charts and the clips to hear."""
