"""Speed beside the peers, as ratios taken in one run. See docs/performance.md."""
