"""What a node is: its base class, its ports and its help."""
