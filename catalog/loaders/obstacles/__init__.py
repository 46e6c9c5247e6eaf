"""What transformers 4.57 and 5 ask of a folder before they load it. The mutation test holds it."""
