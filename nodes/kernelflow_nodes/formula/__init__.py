"""The formula language of Math Formula and Row Filter. It has no way to reach Python."""
