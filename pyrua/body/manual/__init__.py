"""The joint manual: a page and a picture for each channel."""
