"""The methods of `Generator`, one file a family. They check their arguments, and then draw."""
