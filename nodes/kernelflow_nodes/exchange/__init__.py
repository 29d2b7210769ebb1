"""Other tools' files for models and data: PMML and LIBSVM."""
