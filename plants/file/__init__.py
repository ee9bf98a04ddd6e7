"""From a plant file's text to checked entries, with every mistake on its line. `plants.loading` runs the steps."""
