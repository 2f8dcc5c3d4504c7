"""The scripts that wrote the synthetic samples."""
