"""The starter model and the bundled lecture."""
