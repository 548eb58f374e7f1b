"""Other libraries' arrays and protocols, one file a library."""
