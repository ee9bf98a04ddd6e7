"""Which tags and rows a verdict can rest on."""
