"""Speed against the installed peers, as ratios from one run: `python -m bench --help`."""
