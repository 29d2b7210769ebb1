"""An editor for each kind of setting."""
