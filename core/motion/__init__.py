"""Steps, and the timeline that ties them to frames."""
