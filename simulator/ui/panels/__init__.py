"""What surrounds the map."""
