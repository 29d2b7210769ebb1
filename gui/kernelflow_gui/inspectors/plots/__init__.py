"""A node’s views: drawn by matplotlib on another thread, and shown as an image."""
