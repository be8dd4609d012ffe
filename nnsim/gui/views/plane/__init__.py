"""Views of the plane of two inputs."""
