"""What embedders and rerankers share: finding, loading and running models, here or remote."""
