"""Examples to learn from: generated, bundled or typed."""
