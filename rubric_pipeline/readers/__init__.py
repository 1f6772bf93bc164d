"""Files as people and tools save them, read into rows of one shape."""
