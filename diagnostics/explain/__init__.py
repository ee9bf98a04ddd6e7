"""Causes as findings: sized, priced, and put in words with their evidence."""
