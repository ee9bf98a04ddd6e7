"""Questions about which lines influence what."""
