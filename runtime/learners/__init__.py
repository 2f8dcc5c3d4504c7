"""The learners, each with the model that it makes."""
