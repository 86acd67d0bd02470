"""Results as people read them: one description feeds the page, the terminal, CSV and the PDF."""
