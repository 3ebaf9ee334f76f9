"""Taggers and classifiers that read imputed vectors: their models, training and scores."""
