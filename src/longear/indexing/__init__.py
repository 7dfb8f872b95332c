"""From audio to stored tracks, and what to redo when something changes."""
