"""The mathematics: kernels and learners. Arrays in, arrays out; it knows no workflow."""
