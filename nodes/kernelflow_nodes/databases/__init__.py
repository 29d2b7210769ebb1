"""Nodes that read and write databases. SQLAlchemy is imported only when one of them is used."""
