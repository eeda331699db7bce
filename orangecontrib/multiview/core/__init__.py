"""The engine. It knows NumPy, SciPy, joblib and scikit-learn, and neither Orange nor Qt."""
