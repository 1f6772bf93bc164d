"""Statistics on arrays. Nothing here knows of rubrics, files or tables."""
