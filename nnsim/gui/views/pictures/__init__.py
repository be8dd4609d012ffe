"""Views of pictures and feature maps."""
