"""Laws of the lesson's part: the split, the tree, k-means and the four regimes."""
