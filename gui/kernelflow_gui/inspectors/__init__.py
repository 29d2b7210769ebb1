"""The panel below the canvas, with a view for each kind of output."""
