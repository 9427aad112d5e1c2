"""The learners: one tree, one k-means, the linear models and the committee of them."""
