"""What the plant should have read, and how far it strayed."""
