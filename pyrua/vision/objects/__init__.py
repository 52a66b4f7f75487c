"""From masks in several pictures to objects, each with its points and an enclosing box."""
