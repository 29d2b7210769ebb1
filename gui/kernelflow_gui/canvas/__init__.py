"""The canvas: items paint, the scene mirrors the document, gestures edit it."""
