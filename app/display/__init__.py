"""Rich output and plots. Nothing here decides anything."""
