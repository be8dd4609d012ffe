"""The tabs beside the canvas. Each says which documents it suits."""
