"""What each way of serving costs."""
