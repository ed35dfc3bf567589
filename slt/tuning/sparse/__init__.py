"""Learns the weights of sparse features from many k-best lists."""
