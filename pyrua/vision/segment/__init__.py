"""From one picture to masks, each of one object."""
