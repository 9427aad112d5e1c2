"""The learners: a decision tree, k-means, linear models, and an ensemble of trees and a line."""
