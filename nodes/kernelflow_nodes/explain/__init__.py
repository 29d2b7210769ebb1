"""What any model does with each of its raw columns."""
