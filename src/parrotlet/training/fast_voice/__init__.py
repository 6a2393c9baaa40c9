"""Training the fast voice."""
