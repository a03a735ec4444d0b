"""The families, one module each, beside their base class and the methods that they share."""
