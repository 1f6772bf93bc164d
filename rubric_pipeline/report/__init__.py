"""What a run says to people. It words the tables and computes nothing."""
