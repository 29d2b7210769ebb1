"""The panel beside the canvas: forms that are generated from the declarations of nodes."""
