"""The one n-gram implementation: estimator, store and scoring kernel."""
