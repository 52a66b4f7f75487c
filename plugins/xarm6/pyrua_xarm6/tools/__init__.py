"""Tools of the variant `wuji`."""
