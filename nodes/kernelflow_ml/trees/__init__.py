"""Trees as arrays: growing one, boosting many, and sending rows down them."""
