"""What the pages share: the shell, state, caches, charts and browser components."""
