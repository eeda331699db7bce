"""Between Orange's tables and the engine's datasets."""
