"""The review's arithmetic, and the records that it freezes."""
