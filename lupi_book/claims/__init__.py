"""What a published claim is, how it is judged, and the scoreboard of all the chapters'."""
