"""Clusters and components, which are found without a target."""
