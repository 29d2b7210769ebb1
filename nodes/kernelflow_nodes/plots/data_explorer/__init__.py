"""The Data Explorer: a first look at every column, and at what would trouble a learner."""
