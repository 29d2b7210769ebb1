"""A node's settings, declared once. Validation, forms and documentation all come from that."""
