"""Importing KNIME workflows: `importer.import_workflow` is the way in."""
