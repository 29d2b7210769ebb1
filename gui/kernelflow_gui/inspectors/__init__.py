"""The panel below the canvas, with a page for each kind of output."""
