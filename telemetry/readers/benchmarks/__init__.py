"""The result files of load-testing tools."""
