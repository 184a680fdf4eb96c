"""What each command writes as report.html."""
